benchmark: nollysenti
title: NollySenti
shape: classification
citation: Shode et al. 2023, arXiv 2305.10971; film reviews in English, put into four languages by its translators
licence: CC BY 4.0
dataset: Davlan/nollysenti

files: "data/{language}/{split}.tsv"
columns: {text: "{language}_review", label: sentiment, id: ""}
# Two Pidgin validation rows have no text.
skip_empty: true
parallel: true

metrics: [acc, weighted_f1, macro_f1]
prompt: labels_last
afrobench: {metric: acc}

# The definitions are model-written.
labels:
  negative: the reviewer dislikes the film
  positive: the reviewer likes the film

# Some reviews stand in train and again in test or validation, edited or translated anew. not_shots has the English
# train rows within a cosine of 0.5 of such a row (TF-IDF of character 4- and 5-grams), and their translations.
languages:
  eng:
    name: English
    in_files: en
    test_hash: 1a2f9426f83d
    not_shots: [58, 79, 136, 151, 177, 180, 184, 189, 216, 240, 264, 303, 339, 372, 455, 481, 494, 495, 496, 498, 522,
      526, 534, 574, 576, 595, 598, 604, 640, 645, 648, 660, 666, 679, 699, 702, 705, 721, 746, 780, 788, 797, 812,
      824, 862, 898, 996, 1016, 1026, 1280, 1281]
  hau:
    name: Hausa
    in_files: ha
    test_hash: 4771c36ee59b
    not_shots: &of_410 [58, 79, 136, 151, 177, 180, 184, 189, 205, 231, 244, 245, 246, 248, 272, 276, 284, 324, 326,
      345, 348, 354, 372, 408]
  ibo:
    name: Igbo
    in_files: ig
    test_hash: 5ceb715c5c7e
    not_shots: *of_410
  pcm:
    name: Nigerian Pidgin
    test_hash: 79286712905d
    not_shots: *of_410
  yor:
    name: Yoruba
    in_files: yo
    test_hash: 6d0afc32cefc
    not_shots: [58, 79, 136, 151, 177, 180, 184, 189, 216, 240, 264, 303, 339, 372, 455, 481, 494, 495, 496, 498, 522,
      526, 534, 574, 576, 595, 598, 604, 640, 645, 648, 660, 666, 679, 699, 702, 705, 721, 746, 780, 788, 797, 812,
      824, 862, 898]
groups:
  africa: {without: [eng]}

# In percent.
published:
  - source: AfroBench (Ojo et al. 2023, arXiv 2311.07978; McGill-NLP/AfroBench at 78aaa6e)
    note: Zero-shot, with each model's best of five prompts, chosen on test.
    systems:
      - name: gpt-4o-2024-08-06
        scores: {acc: {africa: 92.2, eng: 96.4, hau: 91.6, ibo: 92.4, pcm: 95.4, yor: 89.2}}
      - name: gemini-1.5-pro-002
        scores: {acc: {africa: 88.4, eng: 95.6, hau: 89.2, ibo: 89.2, pcm: 94.6, yor: 80.4}}
      - name: aya-101
        scores: {acc: {africa: 88.3, eng: 95.2, hau: 90.6, ibo: 88.4, pcm: 92.4, yor: 81.6}}
      - name: gemma-2-27b-it
        scores: {acc: {africa: 86, eng: 95.8, hau: 87.4, ibo: 90.6, pcm: 92.6, yor: 73.2}}
      - name: gemma-2-9b-it
        scores: {acc: {africa: 78.7, eng: 95.8, hau: 77, ibo: 76.6, pcm: 93.6, yor: 67.6}}
      - name: AfroLlama-V1
        scores: {acc: {africa: 75.2, eng: 73.2, hau: 83.2, ibo: 56.6, pcm: 82.6, yor: 78.2}}
      - name: Meta-Llama-3-70B-Instruct
        scores: {acc: {africa: 72.3, eng: 95.8, hau: 66.8, ibo: 75, pcm: 93, yor: 54.2}}
      - name: Llama-3.1-8B-Instruct
        scores: {acc: {africa: 65, eng: 89, hau: 64.8, ibo: 62.8, pcm: 86.4, yor: 45.8}}
      - name: gemma-1.1-7b-it
        scores: {acc: {africa: 60.3, eng: 93.6, hau: 52, ibo: 50.4, pcm: 89.2, yor: 49.4}}
      - name: LLaMAX3-8B
        scores: {acc: {africa: 59.2, eng: 57.4, hau: 61.8, ibo: 57, pcm: 68.2, yor: 49.8}}
      - name: Llama-2-7b-chat-hf
        scores: {acc: {africa: 54.9, eng: 84, hau: 50.2, ibo: 50, pcm: 69.2, yor: 50}}
      - name: Meta-Llama-3-8B-Instruct
        scores: {acc: {africa: 54, eng: 75, hau: 52.8, ibo: 50, pcm: 63.2, yor: 50}}
      - name: InkubaLM-0.4B
        scores: {acc: {africa: 50, eng: 49.8, hau: 50, ibo: 50, pcm: 50, yor: 50}}

source:
  url: https://raw.githubusercontent.com/IyanuSh/NollySenti/f21934877befb165f90c07127c7f68d27c1a62fe
  hashes:
    en/dev.tsv: f97e743f7ead5e5ecd3c458def74918a6e0165460192378a1fddebfabf2bc91b
    en/test.tsv: 4b2580df3b9c2e87341ddb86b6a3cc1cf45797a76ed2acd092a58f49709b7189
    en/train.tsv: ada22ecc0c34f6ffc1f1119bbd9d5cdfa90bf4abc950b2db957ca6f39bcdf1d8
    ha/dev.tsv: 53206c2294255d3845c151e4df31717661a09f846d51a5d2167cca1688b0e204
    ha/test.tsv: dfcd7cfa760ba9b4254e0b8e22b259eabfbcddd3706a5f66e579e85fca14b771
    ha/train.tsv: 7ac66e45cc118b4502af8867ee5d53feb2ca5967e0a9ceb3c9d43df787600ee3
    ig/dev.tsv: d8c1f0527f3bf468b1257e9d45bcbb4fb707e1e201dc54c090b249e6640c646c
    ig/test.tsv: 461d6dc15b31b90da863345519d81dc221531d37b70188101c2fffabc362a3cb
    ig/train.tsv: bfa86767f6b9ff992b6e8ff4aabd786c1114aadc2f462c66d13c13b2b3198b3e
    pcm/dev.tsv: 62960f757d592d915b94062c31eec6c3c9b357e58d732cfb373d3c796442efd9
    pcm/test.tsv: 64cc3550ccfa15f7a5aedb54ad187a4a14df4c6e95a8bb542c039fe05be9b3c9
    pcm/train.tsv: 37a83db7cf784791d07c4ced82296414aa9f3333d83478f76e55d69e420fe728
    yo/dev.tsv: 3e925f04f99c25a11cdc15e6c541ed1a52881d20c2383345996fec0f8a93ef09
    yo/test.tsv: 5f497b2d5efaef790e4ef90ce4fdabfd173700c0e9d8f186c34ff0e2a6ef5bc9
    yo/train.tsv: ff2fd2089ed9a46be53424e647eae842ecf70c57f5f784377b09e172f724848e
