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

# In percent. `mean` is the paper's average over all of its languages.
published:
  source: Adelani et al. 2023, abstract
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
