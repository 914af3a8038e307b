benchmark: afrisenti
title: AfriSenti
shape: classification
citation: Muhammad et al. 2023, arXiv 2302.08956; labelled by its annotators
licence: CC BY 4.0
dataset: masakhane/afrisenti

files: "data/{language}/{split}.tsv"
# Only orm has a column of ids, so an id is the row's number.
columns: {text: tweet, label: label, id: ""}
# Some tweets open with a quote, and go on after it has closed.
quoting: loose

prompt: labels_last
afrobench: {metric: acc}

# The definitions are model-written.
labels:
  negative: the writer is unhappy, angry or critical
  neutral: the writer shows no feeling either way
  positive: the writer is happy, hopeful or approving

languages:
  amh: {name: Amharic, test_hash: 7e35abff71c7}
  arq: {name: Algerian Arabic, test_hash: 4908a6fe9960}
  ary: {name: Moroccan Arabic, test_hash: 4f3a6a62ec90}
  hau: {name: Hausa, test_hash: 1bf166bfc3cc}
  ibo: {name: Igbo, test_hash: 5a81befe1a26}
  kin: {name: Kinyarwanda, test_hash: 06441b90175c}
  orm: {name: Oromo, test_hash: 93b405936c22, lacks: [train]}
  pcm: {name: Nigerian Pidgin, test_hash: 953f8670b2aa}
  por: {name: Mozambican Portuguese, test_hash: 571cc1f24cf1}
  swa: {name: Swahili, test_hash: d88e10e63acc}
  tir: {name: Tigrinya, test_hash: 43be59d7c9c7, lacks: [train]}
  tso: {name: Xitsonga, test_hash: a88a9f17baf9}
  twi: {name: Twi, test_hash: 441be50b0971}
  yor: {name: Yoruba, test_hash: 785644353304}

# In percent.
published:
  - source: AfroBench (Ojo et al. 2023, arXiv 2311.07978; McGill-NLP/AfroBench at 78aaa6e)
    note: Zero-shot, with each model's best of five prompts, chosen on test. The mean is over all 14 languages.
    systems:
      - name: gemini-1.5-pro-002
        scores: {acc: {mean: 62.6, amh: 77.5, arq: 70.9, ary: 63.7, hau: 70.1, ibo: 56.9, kin: 68.3, orm: 42.8,
          pcm: 74.5, por: 46.4, swa: 55.2, tir: 70.2, tso: 55.9, twi: 49.3, yor: 74.3}}
      - name: gpt-4o-2024-08-06
        scores: {acc: {mean: 62.6, amh: 75.6, arq: 72.3, ary: 61.2, hau: 68.5, ibo: 67.8, kin: 71.6, orm: 43.1,
          pcm: 67.1, por: 62.1, swa: 57.9, tir: 61.5, tso: 46.5, twi: 51.3, yor: 70.2}}
      - name: gemma-2-27b-it
        scores: {acc: {mean: 58.6, amh: 70.7, arq: 65.8, ary: 59, hau: 64.8, ibo: 60.4, kin: 59.1, orm: 37.3, pcm: 76,
          por: 42.8, swa: 55.6, tir: 58.9, tso: 50, twi: 54.3, yor: 65.5}}
      - name: aya-101
        scores: {acc: {mean: 57.1, amh: 76.8, arq: 67.8, ary: 58.1, hau: 61.1, ibo: 47.5, kin: 61.1, orm: 37.4,
          pcm: 70, por: 48.8, swa: 47.5, tir: 71.2, tso: 50.8, twi: 44.7, yor: 57}}
      - name: gemma-2-9b-it
        scores: {acc: {mean: 55.5, amh: 70.1, arq: 62, ary: 56.4, hau: 61.4, ibo: 58.1, kin: 56.1, orm: 37.9,
          pcm: 66.8, por: 46.6, swa: 58.7, tir: 55.4, tso: 43.7, twi: 48, yor: 55.4}}
      - name: Llama-3.1-8B-Instruct
        scores: {acc: {mean: 50.7, amh: 66.4, arq: 57.1, ary: 51.9, hau: 55.4, ibo: 50.1, kin: 48.7, orm: 35.9,
          pcm: 64.2, por: 33.6, swa: 54.3, tir: 49.8, tso: 48.8, twi: 42.3, yor: 50.9}}
      - name: LLaMAX3-8B-Alpaca
        scores: {acc: {mean: 49.8, amh: 55.2, arq: 55.5, ary: 51, hau: 61.7, ibo: 54.6, kin: 53.2, orm: 33.6, pcm: 56,
          por: 41.3, swa: 54.1, tir: 43.5, tso: 48, twi: 39, yor: 50.4}}
      - name: Llama-3.1-70B-Instruct
        scores: {acc: {mean: 46.9, amh: 40, arq: 47.5, ary: 53.5, hau: 52.6, ibo: 52.2, kin: 48.5, orm: 41.4,
          pcm: 52.6, por: 35.9, swa: 61.5, tir: 28.1, tso: 43.3, twi: 45.8, yor: 54.3}}
      - name: Meta-Llama-3-8B-Instruct
        scores: {acc: {mean: 41.8, amh: 46.3, arq: 51, ary: 46.1, hau: 38.5, ibo: 36.1, kin: 38.4, orm: 28.1,
          pcm: 60.2, por: 27.9, swa: 37.8, tir: 38, tso: 43.3, twi: 47.7, yor: 45}}
      - name: gemma-1.1-7b-it
        scores: {acc: {mean: 39.7, amh: 24.4, arq: 43.1, ary: 42, hau: 37.9, ibo: 34.7, kin: 32, orm: 25.9, pcm: 66.5,
          por: 37.4, swa: 37, tir: 32.4, tso: 50, twi: 48.7, yor: 43.8}}
      - name: Llama-2-7b-chat-hf
        scores: {acc: {mean: 38.9, amh: 25.5, arq: 44.9, ary: 44, hau: 38.1, ibo: 33.6, kin: 35.4, orm: 24.7,
          pcm: 60.8, por: 31.2, swa: 33.8, tir: 33.5, tso: 46.1, twi: 48.9, yor: 43.7}}
      - name: AfroLlama-V1
        scores: {acc: {mean: 36.8, amh: 14.8, arq: 28.8, ary: 37.3, hau: 45.5, ibo: 36.4, kin: 43, orm: 41.8,
          pcm: 41.3, por: 58.5, swa: 54.8, tir: 20.5, tso: 24, twi: 26, yor: 41.9}}
      - name: InkubaLM-0.4B
        scores: {acc: {mean: 36.8, amh: 57.3, arq: 28, ary: 36.8, hau: 28.7, ibo: 32.3, kin: 31.3, orm: 35.1,
          pcm: 32.7, por: 32.9, swa: 38.4, tir: 44, tso: 39, twi: 39.3, yor: 39.4}}

source:
  url: https://raw.githubusercontent.com/afrisenti-semeval/afrisent-semeval-2023/5aec3cfcf87b59f885e98641f72e52182776429d
  hashes:
    amh/dev.tsv: b5b803b7591eb8b45710131f8ea263d369794ff5e681b327c5a605df01c796f8
    amh/test.tsv: a3b2425d20af63371c20dd8c5248ffec7317454a7bad513fa58e00de81669819
    amh/train.tsv: 70408ef3dc742039d23347fa8d8ef553a01de4624c67153259d8f5223de84fca
    arq/dev.tsv: 07aa053e2d12daca7fae4ca5dcbbeb13944d752bdcbb46bfd7ca3760e5e2d5ee
    arq/test.tsv: e3d32cbc57bb681b20300e2abd58feae802a0e7d0de157e694332911d85a63f0
    arq/train.tsv: edeaea0e5e57564428b1b4a17a4429381b3f2fa933000d2a6dddf83573e57745
    ary/dev.tsv: 03c4b5612080aeb7011b2d893504ccd6cd0d0aca329dd3ba34ba7defc170cd60
    ary/test.tsv: 1bef08f24090d001c7443c9a90781609901608361dd9a3f8a93dbf3fa68a2417
    ary/train.tsv: 9cf4e642bd8425e506192c161e22498e4867c7cc9814ea5bae7e2182b87c9c2b
    hau/dev.tsv: 6f895e66fb732b45fad926315841c41da8fc03dde2aef3a5386183bdcf15221b
    hau/test.tsv: 29b2193808935c459e323b4434f9d1e1968883eed273617f43510b7127a3fa0a
    hau/train.tsv: 0a125f4528d1ae86b112ec5d3d66312fcb154883a5a021c6ab913cd2ce877d87
    ibo/dev.tsv: a52e7248af999b65a7d49e11d781b08c2528411ef25d8b9419c7e6280622e8f8
    ibo/test.tsv: b91481b377e96b394b96e04dd2577c335fe117e03271dcbf0f4da2a7b785b92f
    ibo/train.tsv: 6f0fb58fbaff2401d8944d41bae53cc7dafe1ccae7de42a81915ddc974abb300
    kin/dev.tsv: b7e762056fbaa89f642f3f47c25f631950873c67fe24bb17528a930f4eb60031
    kin/test.tsv: b3656d35cf543750d3d481c1088248117f3f908d1fb6e5ae73795c62bd407e37
    kin/train.tsv: 49aa49824b6baee98357ec7687e4ff8f41aa47d041f0587bca560eba1ba9ddc2
    orm/dev.tsv: 38ec2d527b6b0619c63a5bb485f1f8ff8a76117045f15d8b4d2173722d982a9f
    orm/test.tsv: 225425705a7db79b2ae9ed01e91ad07e1ae20fcccf2461f8744352a63c1d5fb3
    pcm/dev.tsv: d7635a8b2b41f02c96f5edb3b8694ba2ec2dcf2e4bfc01eee169d70dd1603c71
    pcm/test.tsv: 35e94e674b8642f5ee4b2cff32fca9b29821ee8d243ae2b177049a82ae95a4b0
    pcm/train.tsv: 87622392d18358005b046a5f01a966d6c4f96635cdda2a6e6a212ba5b7580647
    por/dev.tsv: 72fb2a9c88a5d7affb22635688b1ca71bd82865b50edc9d2cce8694098b37c03
    por/test.tsv: 384b639d1afb2aeb90ab3cecf6e53f209426c4aed06102929713d58ffacb1257
    por/train.tsv: d094d67da5e826814feddd7fcf23ca531ff6b74b0608919296a5f11f241df9c6
    swa/dev.tsv: ef91098b77b5137e093fb78d7a0cc3bd4c561ba1f87dc86fdccbc16b4807f2af
    swa/test.tsv: 1720b2a4dedce37e64b5820420a5de78caf66eaf2102f9cf276faba3a8261eb1
    swa/train.tsv: d0cd654eeb84dae25e3fe8521ac88a1004cdd625e0fe90e7ab9a039a6655e431
    tir/dev.tsv: a5967555b3bfb756af6eef062f325dc521a5ddb11b59893d9f78dd40ef9fb35f
    tir/test.tsv: 9414da61ab09be8cdf88173b2a48f77a9698c780f1b93e1d6b121faf5638d96c
    tso/dev.tsv: 101af3fbd8011f1a65bba75401bba67b5bf92d5703314da95d9db89109aea65f
    tso/test.tsv: 8e36b83e1e076de1c216c862bc14e9163b099d3948ddce842268c074c5c7b4ec
    tso/train.tsv: d566a1f6246de1a9f28acbdb7fb67d61115c0f99d1bee77f5251f0d9ac8c85bc
    twi/dev.tsv: 964ad959785d814f8ec4aec472ffd19971e2e85ae304b201de896983ad3a41d7
    twi/test.tsv: 956fe49d7ab3a0db758430def5d579a53b1245d7bccfe3a96516a0ce3b1ba466
    twi/train.tsv: ef84e021b46d9d26bbbf264872323b98e78a89a2b392ef8083f7e32e2e0a19a0
    yor/dev.tsv: 1a48880716ef3e697b1ce9bcde6a3c63d9f59afb7fe217fc882cf2e330e60100
    yor/test.tsv: e323bfea0c888675e8b3e51413e9e4612ead674fc3d9d3a8c5485175adf88e1e
    yor/train.tsv: 2ef112428030c5b209178b8fdb479f83152c75dcd9279726937968e9093270b0
