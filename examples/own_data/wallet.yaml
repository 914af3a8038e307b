# The rows are model-written English, to show the form.
benchmark: wallet
shape: slots
files: "data/{language}/wallet_{split}.csv"
languages: [eng]
columns: {text: request, intent: intent, spans: annotated}
