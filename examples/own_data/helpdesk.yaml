# The rows are model-written English, to show the form.
benchmark: helpdesk
shape: classification
files: "data/{language}/{split}.csv"
languages: [eng]
columns: {text: message, label: team}
labels:
  billing: charges, refunds and invoices
  network: signal, speed and outages
  lost/stolen phone: blocking a SIM card or a handset
