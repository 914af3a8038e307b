benchmark: massive
title: MASSIVE
shape: slots
version: 2
citation: FitzGerald et al. 2022, arXiv 2204.08582; localised by crowd workers from SLURP (Bastianelli et al. 2020)
licence: CC BY 4.0
dataset: AmazonScience/massive

source:
  archive: https://amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.1.tar.gz
  sha256: 4cba5faa11c71437928e17cb1b9b3d8b8e727e7ea363a3a9a8045e19c0491577
files: "1.1/data/{language}.jsonl"
sample: samples/massive.jsonl
columns: {id: id, language: locale, split: partition, text: utt, intent: intent, spans: annot_utt}
splits: {heldout: MMNLU-22}
parallel: true

scored_by: tokens
metrics: [exact_match, intent_acc, slot_f1, slot_token_f1]
prompt: rules
ranking_prompt: full_stop
variants:
  # The paper's bare "Annotate:" input, its format and its gold tags, for fine-tuned checkpoints.
  t2t: {prompt: bare, options: {format: tags, gold: official}}

intents: [alarm_query, alarm_remove, alarm_set, audio_volume_down, audio_volume_mute, audio_volume_other,
  audio_volume_up, calendar_query, calendar_remove, calendar_set, cooking_query, cooking_recipe, datetime_convert,
  datetime_query, email_addcontact, email_query, email_querycontact, email_sendemail, general_greet, general_joke,
  general_quirky, iot_cleaning, iot_coffee, iot_hue_lightchange, iot_hue_lightdim, iot_hue_lightoff, iot_hue_lighton,
  iot_hue_lightup, iot_wemo_off, iot_wemo_on, lists_createoradd, lists_query, lists_remove, music_dislikeness,
  music_likeness, music_query, music_settings, news_query, play_audiobook, play_game, play_music, play_podcasts,
  play_radio, qa_currency, qa_definition, qa_factoid, qa_maths, qa_stock, recommendation_events,
  recommendation_locations, recommendation_movies, social_post, social_query, takeaway_order, takeaway_query,
  transport_query, transport_taxi, transport_ticket, transport_traffic, weather_query]
slots: [alarm_type, app_name, artist_name, audiobook_author, audiobook_name, business_name, business_type,
  change_amount, coffee_type, color_type, cooking_type, currency_name, date, definition_word, device_type, drink_type,
  email_address, email_folder, event_name, food_type, game_name, game_type, general_frequency, house_place,
  ingredient, joke_type, list_name, meal_type, media_type, movie_name, movie_type, music_album, music_descriptor,
  music_genre, news_topic, order_type, person, personal_info, place_name, player_setting, playlist_name,
  podcast_descriptor, podcast_name, radio_name, relation, song_name, sport_type, time, time_zone, timeofday,
  transport_agency, transport_descriptor, transport_name, transport_type, weather_descriptor]

languages:
  af-ZA: {name: Afrikaans, test_hash: 4724a11db25b}
  am-ET: {name: Amharic, test_hash: 4fecb83c69c6}
  ar-SA: {name: Arabic, test_hash: 6a5a7db34471}
  az-AZ: {name: Azerbaijani, test_hash: 01ddb50bda19}
  bn-BD: {name: Bengali, test_hash: 9d993103a7a4}
  ca-ES: {name: Catalan, test_hash: aab1834b8649}
  cy-GB: {name: Welsh, test_hash: 75e2040b3612}
  da-DK: {name: Danish, test_hash: 41503f8e5b36}
  de-DE: {name: German, test_hash: 917b15d5017e}
  el-GR: {name: Greek, test_hash: 25c49643d621}
  en-US: {name: English, test_hash: 29fe06fc0e6a}
  es-ES: {name: Spanish, test_hash: a662bdb3e565}
  fa-IR: {name: Persian, test_hash: 2977fab60b23}
  fi-FI: {name: Finnish, test_hash: 7ac7799e6a81}
  fr-FR: {name: French, test_hash: 2144faa12eee}
  he-IL: {name: Hebrew, test_hash: 83c296a526b4}
  hi-IN: {name: Hindi, test_hash: 0605fa567b1a}
  hu-HU: {name: Hungarian, test_hash: 54544e771f4f}
  hy-AM: {name: Armenian, test_hash: ad141edcdc7d}
  id-ID: {name: Indonesian, test_hash: 4d6f638e4672}
  is-IS: {name: Icelandic, test_hash: 5c7534f3f5ff}
  it-IT: {name: Italian, test_hash: 35769b9a860f}
  ja-JP: {name: Japanese, test_hash: 570078092bdf, by_character: true}
  jv-ID: {name: Javanese, test_hash: dddd72ca72fb}
  ka-GE: {name: Georgian, test_hash: a899a492263c}
  km-KH: {name: Khmer, test_hash: dbb96a40e7b1}
  kn-IN: {name: Kannada, test_hash: a4398831cd80}
  ko-KR: {name: Korean, test_hash: d90208485e9c}
  lv-LV: {name: Latvian, test_hash: 359548394f9c}
  ml-IN: {name: Malayalam, test_hash: 76bc13949f66}
  mn-MN: {name: Mongolian, test_hash: 130df6a22bf3}
  ms-MY: {name: Malay, test_hash: 4cf8d9e204dc}
  my-MM: {name: Burmese, test_hash: 4606a4ef352a}
  nb-NO: {name: Norwegian, test_hash: 3ccad5eab37e}
  nl-NL: {name: Dutch, test_hash: 047d9346004b}
  pl-PL: {name: Polish, test_hash: 08b6d7a450bb}
  pt-PT: {name: Portuguese, test_hash: 06c2e482ee5a}
  ro-RO: {name: Romanian, test_hash: c2081999a033}
  ru-RU: {name: Russian, test_hash: c26bcbc93901}
  sl-SL: {name: Slovenian, test_hash: 4e3cd6db2faa}
  sq-AL: {name: Albanian, test_hash: 039ebb560ae6}
  sv-SE: {name: Swedish, test_hash: d1e1b0f04b24}
  sw-KE: {name: Swahili, test_hash: fda6c8aa93c9}
  ta-IN: {name: Tamil, test_hash: 9e323ce58425}
  te-IN: {name: Telugu, test_hash: 6d1de872b1f0}
  th-TH: {name: Thai, test_hash: 93d845d9896f}
  tl-PH: {name: Tagalog, test_hash: e8ee3b8c8e8c}
  tr-TR: {name: Turkish, test_hash: d77cafb80ce7}
  ur-PK: {name: Urdu, test_hash: bb2e36cd288d}
  vi-VN: {name: Vietnamese, test_hash: 091d83e37445}
  zh-CN: {name: Simplified Chinese, test_hash: 6de3e951f785, by_character: true}
  zh-TW: {name: Traditional Chinese, test_hash: 0e49abab0998, by_character: true}
groups:
  africa: [af-ZA, am-ET, sw-KE]
  transfer: {without: [ca-ES, en-US]}
  paper: {without: [ca-ES]}

# In percent.
published:
  - source: FitzGerald et al. 2022, Tables 3 and 7 to 9
    note: The mean is over the paper's languages.
    systems:
      - name: mT5-base T2T
        setting: fine-tuned on all 51 locales
        scores:
          exact_match: {mean: 66.6, af-ZA: 68.3, am-ET: 63.4, ar-SA: 64.1, az-AZ: 67.2, bn-BD: 66.2, cy-GB: 64.9,
            da-DK: 70.2, de-DE: 69.0, el-GR: 67.8, en-US: 72.5, es-ES: 66.2, fa-IR: 65.9, fi-FI: 69.1, fr-FR: 66.2,
            he-IL: 66.2, hi-IN: 65.4, hu-HU: 67.2, hy-AM: 66.1, id-ID: 68.6, is-IS: 67.1, it-IT: 66.8, ja-JP: 58.3,
            jv-ID: 66.6, ka-GE: 63.6, km-KH: 65.1, kn-IN: 62.8, ko-KR: 68.8, lv-LV: 67.0, ml-IN: 67.1, mn-MN: 66.0,
            ms-MY: 69.1, my-MM: 70.1, nb-NO: 70.0, nl-NL: 69.4, pl-PL: 64.4, pt-PT: 67.6, ro-RO: 68.6, ru-RU: 69.2,
            sl-SL: 65.9, sq-AL: 66.5, sv-SE: 71.2, sw-KE: 63.3, ta-IN: 63.8, te-IN: 63.8, th-TH: 73.4, tl-PH: 65.6,
            tr-TR: 68.1, ur-PK: 64.0, vi-VN: 65.0, zh-CN: 64.8, zh-TW: 61.0}
          intent_acc: {mean: 85.3, af-ZA: 86.0, am-ET: 82.7, ar-SA: 81.8, az-AZ: 86.2, bn-BD: 84.8, cy-GB: 83.7,
            da-DK: 87.5, de-DE: 86.2, el-GR: 85.8, en-US: 87.9, es-ES: 86.7, fa-IR: 86.3, fi-FI: 85.3, fr-FR: 86.9,
            he-IL: 84.6, hi-IN: 85.6, hu-HU: 85.4, hy-AM: 84.5, id-ID: 87.0, is-IS: 85.3, it-IT: 86.8, ja-JP: 83.5,
            jv-ID: 84.5, ka-GE: 79.9, km-KH: 79.0, kn-IN: 84.9, ko-KR: 86.1, lv-LV: 85.2, ml-IN: 86.0, mn-MN: 84.9,
            ms-MY: 86.8, my-MM: 84.6, nb-NO: 87.6, nl-NL: 87.2, pl-PL: 86.3, pt-PT: 86.7, ro-RO: 87.2, ru-RU: 87.0,
            sl-SL: 85.9, sq-AL: 85.9, sv-SE: 87.8, sw-KE: 84.0, ta-IN: 84.4, te-IN: 84.9, th-TH: 85.2, tl-PH: 85.1,
            tr-TR: 86.1, ur-PK: 84.3, vi-VN: 85.8, zh-CN: 85.2, zh-TW: 82.9}
          slot_f1: {mean: 76.8, af-ZA: 78.3, am-ET: 73.8, ar-SA: 75.7, az-AZ: 76.8, bn-BD: 76.4, cy-GB: 76.3,
            da-DK: 79.4, de-DE: 78.8, el-GR: 77.0, en-US: 81.6, es-ES: 75.5, fa-IR: 75.4, fi-FI: 79.4, fr-FR: 75.6,
            he-IL: 76.7, hi-IN: 75.0, hu-HU: 78.0, hy-AM: 75.3, id-ID: 76.9, is-IS: 78.2, it-IT: 76.4, ja-JP: 67.6,
            jv-ID: 78.1, ka-GE: 77.6, km-KH: 81.0, kn-IN: 72.2, ko-KR: 79.6, lv-LV: 77.8, ml-IN: 76.6, mn-MN: 75.8,
            ms-MY: 78.4, my-MM: 82.2, nb-NO: 80.0, nl-NL: 78.1, pl-PL: 72.9, pt-PT: 76.6, ro-RO: 77.6, ru-RU: 78.7,
            sl-SL: 75.4, sq-AL: 75.9, sv-SE: 80.9, sw-KE: 73.8, ta-IN: 74.3, te-IN: 73.0, th-TH: 86.8, tl-PH: 75.8,
            tr-TR: 77.9, ur-PK: 73.0, vi-VN: 74.2, zh-CN: 74.5, zh-TW: 72.9}
      - name: mT5-base encoder
        setting: fine-tuned on all 51 locales
        scores:
          exact_match: {mean: 65.9, af-ZA: 66.8, am-ET: 63.0, sw-KE: 63.3}
          intent_acc: {mean: 86.1, af-ZA: 86.9, am-ET: 84.2, sw-KE: 85.8}
          slot_f1: {mean: 75.4, af-ZA: 76.5, am-ET: 73.7, sw-KE: 72.9}
      - name: XLM-R base
        setting: fine-tuned on all 51 locales
        scores:
          exact_match: {mean: 63.7, af-ZA: 64.9, am-ET: 59.3, sw-KE: 58.5}
          intent_acc: {mean: 85.1, af-ZA: 85.6, am-ET: 81.7, sw-KE: 83.1}
          slot_f1: {mean: 73.6, af-ZA: 74.6, am-ET: 70.0, sw-KE: 68.7}
      - name: mT5-base T2T
        setting: fine-tuned on en-US, tested on the other 50
        scores:
          exact_match: {mean: 34.7, af-ZA: 39.9, am-ET: 16.1, ar-SA: 29.6, az-AZ: 28.3, bn-BD: 27.3, cy-GB: 10.0,
            da-DK: 47.6, de-DE: 52.0, el-GR: 43.5, es-ES: 50.4, fa-IR: 38.7, fi-FI: 41.3, fr-FR: 47.2, he-IL: 28.1,
            hi-IN: 35.1, hu-HU: 38.7, hy-AM: 34.8, id-ID: 46.0, is-IS: 28.5, it-IT: 45.1, ja-JP: 9.4, jv-ID: 19.0,
            ka-GE: 32.5, km-KH: 24.9, kn-IN: 30.3, ko-KR: 33.7, lv-LV: 34.3, ml-IN: 32.5, mn-MN: 24.3, ms-MY: 39.3,
            my-MM: 24.4, nb-NO: 48.5, nl-NL: 52.4, pl-PL: 45.9, pt-PT: 47.6, ro-RO: 45.4, ru-RU: 50.5, sl-SL: 36.3,
            sq-AL: 35.5, sv-SE: 53.2, sw-KE: 17.1, ta-IN: 34.3, te-IN: 28.3, th-TH: 33.5, tl-PH: 34.3, tr-TR: 37.2,
            ur-PK: 24.0, vi-VN: 26.8, zh-CN: 25.0, zh-TW: 27.4}
          intent_acc: {mean: 62.9, af-ZA: 68.5, am-ET: 36.8, ar-SA: 59.0, az-AZ: 57.0, bn-BD: 56.5, cy-GB: 29.6,
            da-DK: 76.8, de-DE: 77.3, el-GR: 71.9, es-ES: 76.6, fa-IR: 69.0, fi-FI: 69.7, fr-FR: 76.9, he-IL: 64.7,
            hi-IN: 62.4, hu-HU: 68.0, hy-AM: 63.8, id-ID: 77.0, is-IS: 59.0, it-IT: 72.3, ja-JP: 25.7, jv-ID: 47.6,
            ka-GE: 59.3, km-KH: 60.2, kn-IN: 56.7, ko-KR: 60.0, lv-LV: 61.0, ml-IN: 60.6, mn-MN: 47.8, ms-MY: 69.9,
            my-MM: 58.3, nb-NO: 76.3, nl-NL: 79.9, pl-PL: 76.4, pt-PT: 74.0, ro-RO: 73.0, ru-RU: 76.2, sl-SL: 61.5,
            sq-AL: 62.9, sv-SE: 77.1, sw-KE: 45.6, ta-IN: 61.3, te-IN: 55.0, th-TH: 72.8, tl-PH: 64.9, tr-TR: 66.5,
            ur-PK: 47.2, vi-VN: 64.2, zh-CN: 55.7, zh-TW: 56.1}
          slot_f1: {mean: 44.8, af-ZA: 51.9, am-ET: 25.9, ar-SA: 39.7, az-AZ: 40.4, bn-BD: 39.6, cy-GB: 21.8,
            da-DK: 58.5, de-DE: 64.3, el-GR: 54.8, es-ES: 61.1, fa-IR: 49.4, fi-FI: 49.1, fr-FR: 54.2, he-IL: 30.6,
            hi-IN: 49.6, hu-HU: 46.1, hy-AM: 41.7, id-ID: 55.6, is-IS: 39.3, it-IT: 58.7, ja-JP: 13.9, jv-ID: 29.6,
            ka-GE: 43.5, km-KH: 27.9, kn-IN: 40.4, ko-KR: 46.8, lv-LV: 47.2, ml-IN: 42.1, mn-MN: 36.6, ms-MY: 51.5,
            my-MM: 26.0, nb-NO: 58.8, nl-NL: 61.6, pl-PL: 53.4, pt-PT: 56.3, ro-RO: 56.3, ru-RU: 61.6, sl-SL: 49.0,
            sq-AL: 48.3, sv-SE: 64.2, sw-KE: 25.9, ta-IN: 45.8, te-IN: 41.1, th-TH: 34.5, tl-PH: 44.7, tr-TR: 48.8,
            ur-PK: 40.1, vi-VN: 28.8, zh-CN: 33.4, zh-TW: 34.4}
      - name: mT5-base encoder
        setting: fine-tuned on en-US, tested on the other 50
        scores:
          exact_match: {mean: 28.8, af-ZA: 34.9, am-ET: 12.0, sw-KE: 15.2}
          intent_acc: {mean: 61.2, af-ZA: 66.5, am-ET: 36.6, sw-KE: 44.7}
          slot_f1: {mean: 41.6, af-ZA: 52.3, am-ET: 21.3, sw-KE: 28.2}
      - name: XLM-R base
        setting: fine-tuned on en-US, tested on the other 50
        scores:
          exact_match: {mean: 38.7, af-ZA: 43.9, am-ET: 23.8, sw-KE: 13.9}
          intent_acc: {mean: 70.6, af-ZA: 71.7, am-ET: 51.9, sw-KE: 46.6}
          slot_f1: {mean: 50.3, af-ZA: 57.3, am-ET: 39.0, sw-KE: 27.7}
