# Published figures, in percent. `mean` is the paper's average over all of its languages.
masakhanews:
  source: Adelani et al. 2023, abstract
  systems:
    - name: ChatGPT
      setting: zero-shot prompt, 16 languages
      weighted_f1: {mean: 70}
    - name: PET
      setting: 10 examples per label, 16 languages
      weighted_f1: {mean: 86.0}
    - name: Supervised model
      setting: all training data, 16 languages
      weighted_f1: {mean: 92.6}
massive:
  source: FitzGerald et al. 2022, Tables 3 and 7 to 9
  systems:
    - name: mT5-base T2T
      setting: fine-tuned on all 51 locales
      exact_match: {mean: 66.6, af-ZA: 68.3, all: 66.6, am-ET: 63.4, ar-SA: 64.1, az-AZ: 67.2, bn-BD: 66.2,
        cy-GB: 64.9, da-DK: 70.2, de-DE: 69.0, el-GR: 67.8, en-US: 72.5, es-ES: 66.2, fa-IR: 65.9,
        fi-FI: 69.1, fr-FR: 66.2, he-IL: 66.2, hi-IN: 65.4, hu-HU: 67.2, hy-AM: 66.1, id-ID: 68.6,
        is-IS: 67.1, it-IT: 66.8, ja-JP: 58.3, jv-ID: 66.6, ka-GE: 63.6, km-KH: 65.1, kn-IN: 62.8,
        ko-KR: 68.8, lv-LV: 67.0, ml-IN: 67.1, mn-MN: 66.0, ms-MY: 69.1, my-MM: 70.1, nb-NO: 70.0,
        nl-NL: 69.4, pl-PL: 64.4, pt-PT: 67.6, ro-RO: 68.6, ru-RU: 69.2, sl-SL: 65.9, sq-AL: 66.5,
        sv-SE: 71.2, sw-KE: 63.3, ta-IN: 63.8, te-IN: 63.8, th-TH: 73.4, tl-PH: 65.6, tr-TR: 68.1,
        ur-PK: 64.0, vi-VN: 65.0, zh-CN: 64.8, zh-TW: 61.0}
      intent_acc: {mean: 85.3, af-ZA: 86.0, all: 85.3, am-ET: 82.7, ar-SA: 81.8, az-AZ: 86.2, bn-BD: 84.8,
        cy-GB: 83.7, da-DK: 87.5, de-DE: 86.2, el-GR: 85.8, en-US: 87.9, es-ES: 86.7, fa-IR: 86.3,
        fi-FI: 85.3, fr-FR: 86.9, he-IL: 84.6, hi-IN: 85.6, hu-HU: 85.4, hy-AM: 84.5, id-ID: 87.0,
        is-IS: 85.3, it-IT: 86.8, ja-JP: 83.5, jv-ID: 84.5, ka-GE: 79.9, km-KH: 79.0, kn-IN: 84.9,
        ko-KR: 86.1, lv-LV: 85.2, ml-IN: 86.0, mn-MN: 84.9, ms-MY: 86.8, my-MM: 84.6, nb-NO: 87.6,
        nl-NL: 87.2, pl-PL: 86.3, pt-PT: 86.7, ro-RO: 87.2, ru-RU: 87.0, sl-SL: 85.9, sq-AL: 85.9,
        sv-SE: 87.8, sw-KE: 84.0, ta-IN: 84.4, te-IN: 84.9, th-TH: 85.2, tl-PH: 85.1, tr-TR: 86.1,
        ur-PK: 84.3, vi-VN: 85.8, zh-CN: 85.2, zh-TW: 82.9}
      slot_f1: {mean: 76.8, af-ZA: 78.3, all: 76.8, am-ET: 73.8, ar-SA: 75.7, az-AZ: 76.8, bn-BD: 76.4,
        cy-GB: 76.3, da-DK: 79.4, de-DE: 78.8, el-GR: 77.0, en-US: 81.6, es-ES: 75.5, fa-IR: 75.4,
        fi-FI: 79.4, fr-FR: 75.6, he-IL: 76.7, hi-IN: 75.0, hu-HU: 78.0, hy-AM: 75.3, id-ID: 76.9,
        is-IS: 78.2, it-IT: 76.4, ja-JP: 67.6, jv-ID: 78.1, ka-GE: 77.6, km-KH: 81.0, kn-IN: 72.2,
        ko-KR: 79.6, lv-LV: 77.8, ml-IN: 76.6, mn-MN: 75.8, ms-MY: 78.4, my-MM: 82.2, nb-NO: 80.0,
        nl-NL: 78.1, pl-PL: 72.9, pt-PT: 76.6, ro-RO: 77.6, ru-RU: 78.7, sl-SL: 75.4, sq-AL: 75.9,
        sv-SE: 80.9, sw-KE: 73.8, ta-IN: 74.3, te-IN: 73.0, th-TH: 86.8, tl-PH: 75.8, tr-TR: 77.9,
        ur-PK: 73.0, vi-VN: 74.2, zh-CN: 74.5, zh-TW: 72.9}
    - name: mT5-base encoder
      setting: fine-tuned on all 51 locales
      exact_match: {mean: 65.9, af-ZA: 66.8, am-ET: 63.0, sw-KE: 63.3}
      intent_acc: {mean: 86.1, af-ZA: 86.9, am-ET: 84.2, sw-KE: 85.8}
      slot_f1: {mean: 75.4, af-ZA: 76.5, am-ET: 73.7, sw-KE: 72.9}
    - name: XLM-R base
      setting: fine-tuned on all 51 locales
      exact_match: {mean: 63.7, af-ZA: 64.9, am-ET: 59.3, sw-KE: 58.5}
      intent_acc: {mean: 85.1, af-ZA: 85.6, am-ET: 81.7, sw-KE: 83.1}
      slot_f1: {mean: 73.6, af-ZA: 74.6, am-ET: 70.0, sw-KE: 68.7}
    - name: mT5-base T2T
      setting: fine-tuned on en-US, tested on the other 50
      exact_match: {mean: 34.7, af-ZA: 39.9, all: 34.7, am-ET: 16.1, ar-SA: 29.6, az-AZ: 28.3, bn-BD: 27.3,
        cy-GB: 10.0, da-DK: 47.6, de-DE: 52.0, el-GR: 43.5, es-ES: 50.4, fa-IR: 38.7, fi-FI: 41.3,
        fr-FR: 47.2, he-IL: 28.1, hi-IN: 35.1, hu-HU: 38.7, hy-AM: 34.8, id-ID: 46.0, is-IS: 28.5,
        it-IT: 45.1, ja-JP: 9.4, jv-ID: 19.0, ka-GE: 32.5, km-KH: 24.9, kn-IN: 30.3, ko-KR: 33.7, lv-LV: 34.3,
        ml-IN: 32.5, mn-MN: 24.3, ms-MY: 39.3, my-MM: 24.4, nb-NO: 48.5, nl-NL: 52.4, pl-PL: 45.9,
        pt-PT: 47.6, ro-RO: 45.4, ru-RU: 50.5, sl-SL: 36.3, sq-AL: 35.5, sv-SE: 53.2, sw-KE: 17.1,
        ta-IN: 34.3, te-IN: 28.3, th-TH: 33.5, tl-PH: 34.3, tr-TR: 37.2, ur-PK: 24.0, vi-VN: 26.8,
        zh-CN: 25.0, zh-TW: 27.4}
      intent_acc: {mean: 62.9, af-ZA: 68.5, all: 62.9, am-ET: 36.8, ar-SA: 59.0, az-AZ: 57.0, bn-BD: 56.5,
        cy-GB: 29.6, da-DK: 76.8, de-DE: 77.3, el-GR: 71.9, es-ES: 76.6, fa-IR: 69.0, fi-FI: 69.7,
        fr-FR: 76.9, he-IL: 64.7, hi-IN: 62.4, hu-HU: 68.0, hy-AM: 63.8, id-ID: 77.0, is-IS: 59.0,
        it-IT: 72.3, ja-JP: 25.7, jv-ID: 47.6, ka-GE: 59.3, km-KH: 60.2, kn-IN: 56.7, ko-KR: 60.0,
        lv-LV: 61.0, ml-IN: 60.6, mn-MN: 47.8, ms-MY: 69.9, my-MM: 58.3, nb-NO: 76.3, nl-NL: 79.9,
        pl-PL: 76.4, pt-PT: 74.0, ro-RO: 73.0, ru-RU: 76.2, sl-SL: 61.5, sq-AL: 62.9, sv-SE: 77.1,
        sw-KE: 45.6, ta-IN: 61.3, te-IN: 55.0, th-TH: 72.8, tl-PH: 64.9, tr-TR: 66.5, ur-PK: 47.2,
        vi-VN: 64.2, zh-CN: 55.7, zh-TW: 56.1}
      slot_f1: {mean: 44.8, af-ZA: 51.9, all: 44.8, am-ET: 25.9, ar-SA: 39.7, az-AZ: 40.4, bn-BD: 39.6,
        cy-GB: 21.8, da-DK: 58.5, de-DE: 64.3, el-GR: 54.8, es-ES: 61.1, fa-IR: 49.4, fi-FI: 49.1,
        fr-FR: 54.2, he-IL: 30.6, hi-IN: 49.6, hu-HU: 46.1, hy-AM: 41.7, id-ID: 55.6, is-IS: 39.3,
        it-IT: 58.7, ja-JP: 13.9, jv-ID: 29.6, ka-GE: 43.5, km-KH: 27.9, kn-IN: 40.4, ko-KR: 46.8,
        lv-LV: 47.2, ml-IN: 42.1, mn-MN: 36.6, ms-MY: 51.5, my-MM: 26.0, nb-NO: 58.8, nl-NL: 61.6,
        pl-PL: 53.4, pt-PT: 56.3, ro-RO: 56.3, ru-RU: 61.6, sl-SL: 49.0, sq-AL: 48.3, sv-SE: 64.2,
        sw-KE: 25.9, ta-IN: 45.8, te-IN: 41.1, th-TH: 34.5, tl-PH: 44.7, tr-TR: 48.8, ur-PK: 40.1,
        vi-VN: 28.8, zh-CN: 33.4, zh-TW: 34.4}
    - name: mT5-base encoder
      setting: fine-tuned on en-US, tested on the other 50
      exact_match: {mean: 28.8, af-ZA: 34.9, am-ET: 12.0, sw-KE: 15.2}
      intent_acc: {mean: 61.2, af-ZA: 66.5, am-ET: 36.6, sw-KE: 44.7}
      slot_f1: {mean: 41.6, af-ZA: 52.3, am-ET: 21.3, sw-KE: 28.2}
    - name: XLM-R base
      setting: fine-tuned on en-US, tested on the other 50
      exact_match: {mean: 38.7, af-ZA: 43.9, am-ET: 23.8, sw-KE: 13.9}
      intent_acc: {mean: 70.6, af-ZA: 71.7, am-ET: 51.9, sw-KE: 46.6}
      slot_f1: {mean: 50.3, af-ZA: 57.3, am-ET: 39.0, sw-KE: 27.7}
