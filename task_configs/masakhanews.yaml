benchmark: masakhanews
title: MasakhaNEWS
shape: classification
version: 2
citation: Adelani et al. 2023, arXiv 2304.09972; labelled by the Masakhane community
licence: AFL 3.0 or CC BY-NC 4.0, as the sources differ, so treat it as non-commercial

source: {hub: masakhane/masakhanews, revision: fa3b5fff8a91d187bf0c5900a39c4271d08cf7fe}
files: "data/{language}/{split}.tsv"
sample: "samples/masakhanews/{split}.tsv"
# An id is the row's number, whatever columns a local copy has gained.
columns: {label: category, headline: headline, text: text, id: ""}

prompt: definitions
# The paper draws each topic's shots with pandas' DataFrame.sample(n, random_state=42).
paper_seed: 42
afrobench: {metric: acc, options: {labels: all}}

# The definitions are model-written.
labels:
  business: {definition: "companies, trade, money and the economy", spellings: [businesses]}
  entertainment: music, film, television and celebrities
  health: {definition: "illness, medicine and well-being", spellings: [healthcare, medical]}
  politics: {definition: "government, elections, parties and diplomacy", spellings: [political, politic]}
  religion: {definition: "faith, worship and religious leaders", spellings: [religious, religions]}
  sports: {definition: "matches, athletes and competitions", spellings: [sport, sporting]}
  technology: {definition: "devices, software, the internet and invention", spellings: [tech, technological, technologies]}

languages:
  amh:
    name: Amharic
    labels: [business, health, politics, sports]
    test_hash: 6e2e81b431b8
  eng:
    name: English
    labels: [business, entertainment, health, politics, sports, technology]
    test_hash: ed561f19a737
  fra:
    name: French
    labels: [business, health, politics, sports, technology]
    test_hash: 925a890b2c6c
  hau:
    name: Hausa
    test_hash: a61b092f8ab8
  ibo:
    name: Igbo
    labels: [business, entertainment, health, politics, religion, sports]
    test_hash: b0cb25c0817d
  lin:
    name: Lingala
    labels: [business, health, politics, sports]
    test_hash: 0225fe8d5b78
  lug:
    name: Luganda
    labels: [business, health, politics, religion, sports]
    test_hash: 60741d9d65b7
  orm:
    name: Oromo
    labels: [entertainment, health, politics, sports, technology]
    test_hash: 9ce65a5a2c91
  pcm:
    name: Nigerian Pidgin
    labels: [business, entertainment, health, politics, sports]
    test_hash: 69b1af6a1d50
  run:
    name: Rundi
    labels: [business, entertainment, health, politics, religion, sports]
    test_hash: ca536d0bd3b7
  sna:
    name: Shona
    labels: [business, health, politics, sports]
    test_hash: fdf7095dd14e
  som:
    name: Somali
    test_hash: f1cc1c84887b
  swa:
    name: Swahili
    test_hash: c9d5bb74a4ce
  tir:
    name: Tigrinya
    labels: [business, entertainment, health, politics, sports, technology]
    test_hash: 6821df6748d5
  xho:
    name: Xhosa
    labels: [business, entertainment, health, politics, sports]
    test_hash: 7bb319f01bef
  yor:
    name: Yoruba
    labels: [entertainment, health, politics, religion, sports]
    test_hash: 1b0ae864f850
groups:
  africa: {without: [eng, fra]}

# In percent.
published:
  - source: Adelani et al. 2023, abstract
    note: The mean is over the paper's languages.
    systems:
      - name: ChatGPT
        setting: zero-shot prompt, 16 languages
        scores:
          weighted_f1: {mean: 70}
      - name: PET
        setting: 10 examples per label, 16 languages
        scores:
          weighted_f1: {mean: 86.0}
      - name: Supervised model
        setting: all training data, 16 languages
        scores:
          weighted_f1: {mean: 92.6}
  - source: AfroBench (Ojo et al. 2023, arXiv 2311.07978; McGill-NLP/AfroBench at 78aaa6e)
    note: Zero-shot, with each model's best of five prompts, chosen on test. It offers all seven topics.
    systems:
      - name: aya-101
        scores: {acc: {africa: 85.7, eng: 87.3, fra: 82.7, amh: 88, hau: 81.6, ibo: 80, lin: 83.4, lug: 84.8, orm: 88.9,
          pcm: 96.1, run: 92.5, sna: 78.9, som: 74.5, swa: 80.7, tir: 82, xho: 93.6, yor: 94.2}}
      - name: gpt-4o-2024-08-06
        scores: {acc: {africa: 85.5, eng: 82.4, fra: 79.4, amh: 87.2, hau: 82.9, ibo: 85.6, lin: 85.1, lug: 81.2,
          orm: 88.3, pcm: 95.7, run: 91.3, sna: 74.8, som: 81, swa: 80.9, tir: 84.6, xho: 85.2, yor: 92.7}}
      - name: gemini-1.5-pro-002
        scores: {acc: {africa: 85.1, eng: 84.2, fra: 80.3, amh: 89.4, hau: 81.8, ibo: 86.7, lin: 85.1, lug: 79.8,
          orm: 86.5, pcm: 95.4, run: 91, sna: 76.4, som: 81, swa: 80.7, tir: 83.5, xho: 81.8, yor: 92.2}}
      - name: gemma-2-9b-it
        scores: {acc: {africa: 82, eng: 80.2, fra: 77.7, amh: 79.5, hau: 80.7, ibo: 84.6, lin: 85.1, lug: 78.9,
          orm: 81.2, pcm: 92.1, run: 89.1, sna: 77.2, som: 75.2, swa: 79, tir: 73.9, xho: 85.9, yor: 85.6}}
      - name: gemma-2-27b-it
        scores: {acc: {africa: 79.4, eng: 81.3, fra: 78.9, amh: 81.4, hau: 80.4, ibo: 86.2, lin: 82.3, lug: 66.8,
          orm: 74.2, pcm: 92.5, run: 89.8, sna: 75.3, som: 76.5, swa: 80.2, tir: 69.1, xho: 67, yor: 89.3}}
      - name: Llama-3.1-70B-Instruct
        scores: {acc: {africa: 79.3, eng: 83.3, fra: 79.2, amh: 84.6, hau: 79.6, ibo: 86.2, lin: 79.4, lug: 74.4,
          orm: 72.6, pcm: 94.8, run: 87.9, sna: 69.9, som: 72.1, swa: 79.2, tir: 71, xho: 68.3, yor: 89.8}}
      - name: gemma-1.1-7b-it
        scores: {acc: {africa: 69.3, eng: 68.1, fra: 64.2, amh: 28.5, hau: 71.1, ibo: 69, lin: 79.4, lug: 61.4,
          orm: 75.4, pcm: 86.9, run: 86.3, sna: 71.8, som: 68.4, swa: 72.5, tir: 34.2, xho: 81.5, yor: 84.4}}
      - name: Llama-3.1-8B-Instruct
        scores: {acc: {africa: 63.6, eng: 75.7, fra: 77.7, amh: 52.4, hau: 70.8, ibo: 74.1, lin: 78.9, lug: 58.3,
          orm: 45.2, pcm: 87.2, run: 79.5, sna: 56.4, som: 59.5, swa: 75.2, tir: 27.9, xho: 44.8, yor: 79.8}}
      - name: Meta-Llama-3-8B-Instruct
        scores: {acc: {africa: 60, eng: 68.8, fra: 75.8, amh: 55.6, hau: 60, ibo: 63.1, lin: 66.9, lug: 57.4, orm: 59.7,
          pcm: 63.9, run: 66.8, sna: 66.1, som: 58.8, swa: 71.8, tir: 38.6, xho: 49.2, yor: 61.6}}
      - name: AfroLlama-V1
        scores: {acc: {africa: 50.5, eng: 67.1, fra: 64, amh: 17.6, hau: 60.1, ibo: 49.2, lin: 65.7, lug: 59.2,
          orm: 40.3, pcm: 68.2, run: 56.2, sna: 58.3, som: 46.3, swa: 56.1, tir: 9.9, xho: 50.2, yor: 69.1}}
      - name: LLaMAX3-8B-Alpaca
        scores: {acc: {africa: 45.5, eng: 61.3, fra: 49, amh: 35.1, hau: 47.6, ibo: 43.3, lin: 75.4, lug: 49.8, orm: 40,
          pcm: 52.1, run: 42.2, sna: 39.6, som: 37.1, swa: 41.8, tir: 42.3, xho: 45.8, yor: 44.5}}
      - name: Llama-2-7b-chat-hf
        scores: {acc: {africa: 35.8, eng: 24.3, fra: 37.9, amh: 14.9, hau: 36.4, ibo: 26.1, lin: 52, lug: 45.3,
          orm: 33.9, pcm: 60, run: 45, sna: 37.4, som: 43.9, swa: 25.4, tir: 12.5, xho: 20.5, yor: 48.4}}
      - name: InkubaLM-0.4B
        scores: {acc: {africa: 17.2, eng: 14.9, fra: 11.8, amh: 0, hau: 14.4, ibo: 21.8, lin: 22.9, lug: 20.2,
          orm: 28.3, pcm: 10.2, run: 23.3, sna: 23.3, som: 24.1, swa: 24.4, tir: 3.7, xho: 7.7, yor: 15.8}}
