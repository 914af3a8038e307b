benchmark: injongo
title: InjongoIntent
shape: slots
citation: Yu et al. 2025, arXiv 2502.09814; written and labelled by the Masakhane community
licence: Apache 2.0
dataset: masakhane/InjongoIntent

files: "InjongoIntent/{language}/{split}.jsonl"
# The files' own example_id repeats, so an id is the row's number. An English row's `raw` is its African original.
columns: {text: text, intent: intent, spans: spans, original: raw, id: ""}

metrics: [slot_f1, intent_acc, exact_match, weighted_f1]
afrobench: {metric: intent_acc}

# The definitions are model-written.
intents:
  alarm: set or change an alarm
  balance: ask how much is in an account
  bill_balance: ask how much a bill is
  book_flight: book a flight
  book_hotel: book a room
  calendar_update: add, move or remove an event
  cancel_reservation: cancel a table
  car_rental: rent a car
  confirm_reservation: check that a table is booked
  cook_time: ask how long to cook something
  exchange_rate: convert between currencies
  food_last: ask how long food keeps
  freeze_account: block an account
  ingredients_list: ask what goes into a dish
  interest_rate: ask for an interest rate
  international_visa: ask whether a visa is needed
  make_call: phone someone
  meal_suggestion: ask what to eat
  min_payment: ask for the least to pay on a bill
  pay_bill: pay a bill
  pin_change: change or reset a PIN
  play_music: play music
  plug_type: ask which plugs a country uses
  recipe: ask how to make a dish
  restaurant_reservation: book a table
  restaurant_reviews: ask how good a restaurant is
  restaurant_suggestion: ask where to eat
  share_location: tell someone where one is
  shopping_list_update: change a shopping list
  spending_history: ask how much was spent
  text: send a message
  time: ask what time it is
  timezone: ask for a place's time zone
  transactions: list an account's transactions
  transfer: move money
  translate: ask how to say something
  travel_notification: tell a bank about a trip
  travel_suggestion: ask what to see or do somewhere
  update_playlist: change a playlist
  weather: ask about the weather
slots: [ACCOUNT_TYPE, ARTIST_NAME, BANK_NAME, BILL_TYPE, CALENDAR_EVENT, CITY_OR_PROVINCE, COUNTRY, CURRENCY, DATE,
  DISH_OR_FOOD, HOTEL_NAME, LANGUAGE_NAME, MEAL_PERIOD, MONEY, MUSIC_GENRE, NUMBER, PAYMENT_COMPANY, PERSONAL_NAME,
  PLACE_NAME, RESTAURANT_NAME, SHOPPING_ITEM, SONG_NAME, TIME]

languages:
  amh: {name: Amharic, test_hash: 060988f1ceb7}
  eng: {name: English, test_hash: 2771bce8b44e, lacks: [validation], test_in_train: true}
  ewe: {name: Ewe, test_hash: 17708943a17a}
  hau: {name: Hausa, test_hash: bf2bb323f014}
  ibo: {name: Igbo, test_hash: 8723d2d5f077}
  kin: {name: Kinyarwanda, test_hash: 15b35385e706}
  lin: {name: Lingala, test_hash: a90ba46767c8}
  lug: {name: Luganda, test_hash: 01083efb3dab}
  orm: {name: Oromo, test_hash: 92fdc2158938}
  sna: {name: Shona, test_hash: 0b99312e88da}
  sot: {name: Sesotho, test_hash: b01590f2783d}
  swa: {name: Swahili, test_hash: 3782917885e6}
  twi: {name: Twi, test_hash: d8108b828f04}
  wol: {name: Wolof, test_hash: eb4d412fb30c}
  xho: {name: Xhosa, test_hash: da2a7010f573}
  yor: {name: Yoruba, test_hash: 04076018155d}
  zul: {name: Zulu, test_hash: bbeaa419f285}
groups:
  africa: {without: [eng]}

# In percent.
published:
  - source: Yu et al. 2025, abstract
    note: Its slot F1 leaves out the spans that hold a colon.
    systems:
      - name: GPT-4o
        scores: {intent_acc: {africa: 70.6}, slot_f1: {africa: 26}}
  - source: AfroBench (Ojo et al. 2023, arXiv 2311.07978; McGill-NLP/AfroBench at 78aaa6e)
    note: Zero-shot, with each model's best of five prompts, chosen on test. Its cells are
      accuracy for some models and, to judge by their values, weighted F1 for others.
    systems:
      - name: gemini_0shot
        scores: {intent_acc: {africa: 74.3, eng: 86, amh: 86.2, ewe: 49.3, hau: 87, ibo: 78.3, kin: 75.2, lin: 77.3,
          lug: 77.8, orm: 64.7, sna: 83.6, sot: 69.8, swa: 88.9, twi: 71.4, wol: 37.8, xho: 85.2, yor: 80.3, zul: 76.4}}
      - name: gpt-4o-2024-08-06
        scores: {intent_acc: {africa: 74, eng: 86.2, amh: 77.5, ewe: 21.1, hau: 89.7, ibo: 79.4, kin: 74.4, lin: 76.2,
          lug: 78, orm: 69.5, sna: 84.7, sot: 70.6, swa: 90.3, twi: 66.7, wol: 61.4, xho: 85.2, yor: 81.2, zul: 78.1}}
      - name: Aya-101
        scores: {intent_acc: {africa: 44.8, eng: 70.7, amh: 66.6, ewe: 13.9, hau: 63.9, ibo: 59.4, kin: 42, lin: 28.3,
          lug: 35.9, orm: 22.3, sna: 53.1, sot: 45.8, swa: 69.5, twi: 28, wol: 21.8, xho: 61.3, yor: 47.5, zul: 57.2}}
      - name: Gemma 2 IT 27B
        scores: {intent_acc: {africa: 34.9, eng: 80.2, amh: 48.4, ewe: 6.6, hau: 49.8, ibo: 40.2, kin: 27.8, lin: 31.6,
          lug: 28.6, orm: 6.4, sna: 38, sot: 27.3, swa: 77.5, twi: 23, wol: 18.6, xho: 51.7, yor: 35.5, zul: 47.3}}
      - name: Llama-3.1-70B-Instruct
        scores: {intent_acc: {africa: 34, eng: 84.5, amh: 43.6, ewe: 8.3, hau: 61.5, ibo: 53.7, kin: 34.2, lin: 34.9,
          lug: 26.8, orm: 12.1, sna: 24.8, sot: 23.1, swa: 82.2, twi: 19, wol: 21.3, xho: 32.1, yor: 36.4, zul: 30.5}}
      - name: Gemma 2 IT 9B
        scores: {intent_acc: {africa: 31.7, eng: 78.8, amh: 50.9, ewe: 6.9, hau: 44.2, ibo: 34.8, kin: 26.6, lin: 24.2,
          lug: 25.3, orm: 8.8, sna: 32.2, sot: 21.4, swa: 72.5, twi: 23.3, wol: 15.7, xho: 45.2, yor: 34.4, zul: 40.8}}
      - name: gemma-1.1-7b-it
        scores: {intent_acc: {africa: 9.4, eng: 72.1, amh: 2.2, ewe: 2.1, hau: 9.2, ibo: 12.1, kin: 7.1, lin: 19.8,
          lug: 4.9, orm: 3.5, sna: 4.4, sot: 11.6, swa: 36.9, twi: 6.8, wol: 5.8, xho: 8.2, yor: 7.7, zul: 8.9}}
      - name: Llama-3.1-8B-Instruct
        scores: {intent_acc: {africa: 6, eng: 60.7, amh: 4.4, ewe: 3.6, hau: 7.3, ibo: 7.7, kin: 4, lin: 4.4, lug: 3.4,
          orm: 1.1, sna: 3.4, sot: 5, swa: 26.9, twi: 5.1, wol: 4, xho: 5.9, yor: 4.7, zul: 5.7}}
      - name: LLaMAX3-8B-Alpaca
        scores: {intent_acc: {africa: 5.6, eng: 45.6, amh: 6.1, ewe: 0.7, hau: 10.1, ibo: 10.9, kin: 3, lin: 3.5,
          lug: 2.5, orm: 2.7, sna: 4, sot: 3.9, swa: 15.9, twi: 1.5, wol: 2.7, xho: 8.2, yor: 1.9, zul: 12.3}}
      - name: Meta-Llama-3-8B-Instruct
        scores: {intent_acc: {africa: 2.1, eng: 36.5, amh: 0.1, ewe: 1.3, hau: 1.4, ibo: 4.1, kin: 2.9, lin: 4.6,
          lug: 0.4, orm: 0.1, sna: 1.4, sot: 2.4, swa: 9.7, twi: 0.1, wol: 0.7, xho: 1.9, yor: 0.1, zul: 2.5}}
      - name: Llama-2-7b-chat-hf
        scores: {intent_acc: {africa: 1.5, eng: 31.2, amh: 0.4, ewe: 1.1, hau: 1.1, ibo: 2.1, kin: 0.5, lin: 4.5,
          lug: 1.5, orm: 0.6, sna: 1.7, sot: 0.1, swa: 1.7, twi: 2.1, wol: 3.5, xho: 0.3, yor: 0.3, zul: 1.8}}
      - name: AfroLlama-V1
        scores: {intent_acc: {africa: 0.8, eng: 10.1, amh: 0.2, ewe: 0.1, hau: 1.9, ibo: 0.3, kin: 0.4, lin: 0.4,
          lug: 0.1, orm: 0.1, sna: 0.2, sot: 0.1, swa: 4.2, twi: 0.1, wol: 0.1, xho: 1.8, yor: 2.2, zul: 1}}
      - name: InkubaLM-0.4B
        scores: {intent_acc: {africa: 0.3, eng: 0.2, amh: 0.2, ewe: 0.2, hau: 0.3, ibo: 0.2, kin: 0.4, lin: 0.3,
          lug: 0.2, orm: 0.4, sna: 0.3, sot: 0.3, swa: 0.3, twi: 0.2, wol: 0.1, xho: 0.3, yor: 0.2, zul: 0.2}}

source:
  url: https://raw.githubusercontent.com/masakhane-io/masakhane-nlu/1f8be590da6699aee3dc23de6f63e801e2352eff
  hashes:
    amh/dev.jsonl: 0a477cb155b24e20c166bc26f930f45b34ab3a4a10d279004ec69efd999ebfe5
    amh/test.jsonl: 4260f6ae958fc2501942105388002659f0f44aee6377fc0563949d133cc7fd5e
    amh/train.jsonl: 04bc62e4410df69cd0406e73bbbe13d8c54571d47cc7b053906552f5822abc74
    eng/test.jsonl: 88b7121da2cc5cfdcbee354f651d78a803e0e1cb16d998107621e7f00dbaf334
    eng/train.jsonl: 8bc1edfa7af1917a12b929c809abd3740fc795b9fba4ae3f372928397819e55e
    ewe/dev.jsonl: ea750796b69aa0c6a9601b701e8ace875199dbf429db35930c077be7a6456b52
    ewe/test.jsonl: 1bc29f358a0271cb442c25e2493ae391899df9f9ef253c26dae95f4bd55b6253
    ewe/train.jsonl: 6b67550ad264e3198fec88d9f57154d55b059588a9ee9c94b1c8cdd432b16d68
    hau/dev.jsonl: ca8d822e598c1fb535605473baaba29eda9eb54805f161ef68ca40895d245e3f
    hau/test.jsonl: 0afbd9ec3ebe22e032c363c07b10b5e14d51979a051ae80c1a1d70f3889b605a
    hau/train.jsonl: 98c107bd0da2a9cf8411bf1209ab52e0e4e40e7a80622e1745e6eb7f7ffe111f
    ibo/dev.jsonl: 2c88d015c2e9ac409ecd5b1f2b66a3e51af4ea8028b8d6a0b91291e793c06a1e
    ibo/test.jsonl: 9e0def8261666b74859ffd09d5ba04fa6caa5e51ca9926839efb6a3b3e113179
    ibo/train.jsonl: 801912d4c2b3e249a2b2ddfc740c2de9722ac79e50e9227cb92247973e4ac7ee
    kin/dev.jsonl: f967bf15ec5a770ed6b319d961e172e0a2d3d56c75cb9b23464dcbe99768bd1e
    kin/test.jsonl: c2e0d3dcbe57c5ba1e1269a8f8f578f04a73394f5d24f464d33a4e8a314e4f58
    kin/train.jsonl: 080a878defa33c34910d0c66d6d38bb563c224c026a55aaf370b0e6e7057b99e
    lin/dev.jsonl: 8830dbac17cae12a9265b2548706af58d5886f55a529f80dae20c0230c0a73f7
    lin/test.jsonl: f1cb6aa9b91068d3e651bc037a6d3858810a2d4d12dd7c93dfeb087b46ed0f58
    lin/train.jsonl: cf2ca22e86dbd873bd06aefe373e0c4216ad360d777a06379b4acd6059b8bd5f
    lug/dev.jsonl: 33979a6cd841573ebd7c7504bf215e9cc3308d2300af43b15e70c072c722882b
    lug/test.jsonl: 21c8db152b020fae2086a1a7f2647b3a5da8d6e4d1fbfd208a0a039253cafe88
    lug/train.jsonl: 3fd26c451ffd80426c09383203bd74ac6b06d7cc42ddfa1f19377d7ad86b5c5f
    orm/dev.jsonl: c3626082a51aaf73532141ac46e786457d4c1054f2939f32ec73e2fd1b87c1c0
    orm/test.jsonl: 5a19f239a3d86807d6806032d5bc85094f1291c2a97e5d931bfc32ad2e20020a
    orm/train.jsonl: 0c5c858a2e7ea55242445ec542fc76c43f11a2333d7fb0407278a634fc75df28
    sna/dev.jsonl: 585a196def62608a1365cf043998bf82a3a44c207726bcc99d4a9fea4944187c
    sna/test.jsonl: 1063a690c616e1f884864b1cf7eb1dfc42a7a50e482e39e8f64e527ff8e42f5d
    sna/train.jsonl: 2f819089f6ae630aa143a029335a606590dda470851adfa6bde4e6ba6bae0b55
    sot/dev.jsonl: 6da3e561d6b8b5d15aac11ed6d8e86fd13cdf44adcadf7de809d13dad425d71e
    sot/test.jsonl: 40219dc71bf2cf13517fbf34cfb99eb41afa2fe358066c1f27e58c3a0aeb4432
    sot/train.jsonl: 3104b770c019142fd655ca3e7b43224d09c790bcd6ce8583fd04573f57d1dd1e
    swa/dev.jsonl: defee48cf44600063c0f301e917e1d06707c2590ea520275814977b5b8787821
    swa/test.jsonl: c5092312e527dfe366e606ef877befdc696945d104834099a9b77dc57f1fed13
    swa/train.jsonl: 4ede76b61fcc4376b4f86730219bacba99e2565533f594c80923dd3efeff25e7
    twi/dev.jsonl: 2c9349e901e320e7dd08bc868df76aa542e5c743d142af900163dcee25ce453d
    twi/test.jsonl: f173c48547ee689eeb4dd28c74de04ad835ad646a5bea225269ba3795664e4db
    twi/train.jsonl: 5db619c6ba962f37ae89ce08ae55994eb81d27a5f408329cdff0f69b3e8cfa74
    wol/dev.jsonl: d1105f023c59fa8df735b782c82d991335678867274fcd12aa9dbc5b52a17324
    wol/test.jsonl: 97956d275da88024942085b56ae665340b3a5b7045c343be94ae24267b04b01e
    wol/train.jsonl: eeaf739553d6582b2a39f1dd0c7f97ab8eb8c73db54371c3415853ddf902eb34
    xho/dev.jsonl: 58cd6eb7a4f4ae899e926f8b4bfb9c53d5028a3de99e5e8d93866cb1e8d9189e
    xho/test.jsonl: 402fb63050c91fc8328136158249bef24442bee49c69bc51c2849746034d0493
    xho/train.jsonl: e23bc692d472f9344aaf93c73db8ecc4c8f3723e82efa98be1b99f10c525d66d
    yor/dev.jsonl: 6e0afb4137df1b61d2a79180bb4bb2d43cde2bf46607877a0fe088feb285ce45
    yor/test.jsonl: ca73df40fddd2ceecb12a0e685315b339c5dda7427015da29a31c55fac0f19cc
    yor/train.jsonl: 1dfc63d1c80c0a21fb5d126bbfa48c936d81aa6e312a57267239b0dfac24f280
    zul/dev.jsonl: 3df8a98fbde6f143d6874c5666d0b308d7a22b9888716527b0b19b6c350caaa9
    zul/test.jsonl: 8e14a16543f7a336dae4061dbd7b0302e02106746bf1fb47a6d68e9d8e77ef59
    zul/train.jsonl: 2f5dd46df757217fb706f0e7cb2231e9a211d120e227f431905e70f77a8e5d40
