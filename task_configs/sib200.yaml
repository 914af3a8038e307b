benchmark: sib200
title: SIB-200
shape: classification
citation: Adelani et al. 2023, arXiv 2309.07445; labelled by its annotators on the sentences of FLORES-200
licence: CC BY-SA 4.0 for the text, which is that of FLORES-200; Apache 2.0 for the repository
dataset: Davlan/sib200

files: "data/annotated/{language}/{split}.tsv"
columns: {id: index_id, label: category, text: text}
parallel: true

metrics: [acc, weighted_f1, macro_f1]
prompt: labels_last
afrobench:
  metric: acc
  columns: {eng: eng_Latn, fra: fra_Latn, aeb: aeb_Arab, afr: afr_Latn, aka: aka_Latn, amh: amh_Ethi, ary: ary_Arab,
    arz: arz_Arab, bam: bam_Latn, bem: bem_Latn, cjk: cjk_Latn, dik: dik_Latn, dyu: dyu_Latn, ewe: ewe_Latn,
    fon: fon_Latn, fuv: fuv_Latn, gaz: gaz_Latn, hau: hau_Latn, ibo: ibo_Latn, kab: kab_Latn, kam: kam_Latn,
    kea: kea_Latn, kbp: kbp_Latn, kik: kik_Latn, kin: kin_Latn, kmb: kmb_Latn, knc: knc_Latn, kon: kon_Latn,
    lin: lin_Latn, lua: lua_Latn, lug: lug_Latn, luo: luo_Latn, mos: mos_Latn, nso: nso_Latn, nus: nus_Latn,
    nya: nya_Latn, plt: plt_Latn, por: por_Latn, run: run_Latn, sag: sag_Latn, sot: sot_Latn, sna: sna_Latn,
    som: som_Latn, ssw: ssw_Latn, swa: swh_Latn, tir: tir_Ethi, tso: tso_Latn, tum: tum_Latn, twi: twi_Latn,
    tzm: tzm_Tfng, umb: umb_Latn, wol: wol_Latn, xho: xho_Latn, yor: yor_Latn, zul: zul_Latn}

# The definitions are model-written.
labels:
  entertainment: music, film, games, festivals and the arts
  geography: {definition: "places, landscapes, climate and the natural world", spellings: [geographical, geographic]}
  health: {definition: "illness, medicine and well-being", spellings: [healthcare, medical]}
  politics: {definition: "government, elections, law and diplomacy", spellings: [political, politic]}
  science/technology:
    definition: research, discoveries, devices and the internet
    spellings: [science, technology, scientific, tech, technological]
  sports: {definition: "matches, athletes and competitions", spellings: [sport, sporting]}
  travel: {definition: "journeys, tourism and advice for visitors", spellings: [travelling, traveling, tourism]}

languages:
  aeb_Arab: {name: Tunisian Arabic, test_hash: db529f803409}
  afr_Latn: {name: Afrikaans, test_hash: 0e8a4288e220}
  aka_Latn: {name: Akan, test_hash: 41510bc93515}
  amh_Ethi: {name: Amharic, test_hash: 4eb7a5c353b1}
  ary_Arab: {name: Moroccan Arabic, test_hash: 9ebd4b420dc3}
  arz_Arab: {name: Egyptian Arabic, test_hash: 47be394bbb5c}
  bam_Latn: {name: Bambara, test_hash: 5ff06e8e8c9a}
  bem_Latn: {name: Bemba, test_hash: 071843b392d1}
  cjk_Latn: {name: Chokwe, test_hash: c45991a2e69f}
  dik_Latn: {name: Southwestern Dinka, test_hash: d8f9d19b25f2}
  dyu_Latn: {name: Dyula, test_hash: 8217a3f3dbcd}
  eng_Latn: {name: English, test_hash: e718e220903b}
  ewe_Latn: {name: Ewe, test_hash: 0f7b5c40676f}
  fon_Latn: {name: Fon, test_hash: 3eca36bc1e8f}
  fra_Latn: {name: French, test_hash: 709974529908}
  fuv_Latn: {name: Nigerian Fulfulde, test_hash: cc8c86fb9c0e}
  gaz_Latn: {name: West Central Oromo, test_hash: 6f6c9d836a62}
  hau_Latn: {name: Hausa, test_hash: dc1be0f6b47f}
  ibo_Latn: {name: Igbo, test_hash: 2ac9644d4d16}
  kab_Latn: {name: Kabyle, test_hash: 29368a80acc0}
  kam_Latn: {name: Kamba, test_hash: cb894cd68fb8}
  kbp_Latn: {name: Kabiyè, test_hash: c1ecb11c883f}
  kea_Latn: {name: Kabuverdianu, test_hash: 089582d918db}
  kik_Latn: {name: Kikuyu, test_hash: 9385a3b5fbde}
  kin_Latn: {name: Kinyarwanda, test_hash: 1d6650e8b167}
  kmb_Latn: {name: Kimbundu, test_hash: 385062b27259}
  knc_Arab: {name: Central Kanuri, test_hash: a8aa2fae187b}
  knc_Latn: {name: Central Kanuri, test_hash: 461bf64ceec1}
  kon_Latn: {name: Kikongo, test_hash: 1c26805fb422}
  lin_Latn: {name: Lingala, test_hash: 8f1b61cd5937}
  lua_Latn: {name: Luba-Kasai, test_hash: ebaa7e8a6fba}
  lug_Latn: {name: Luganda, test_hash: b8299182dd19}
  luo_Latn: {name: Luo, test_hash: f142ccfb07f5}
  mos_Latn: {name: Mossi, test_hash: f7f775d995c3}
  nso_Latn: {name: Northern Sotho, test_hash: 8b68018cff2c}
  nus_Latn: {name: Nuer, test_hash: 0d05bb900fbb}
  nya_Latn: {name: Nyanja, test_hash: 9812506b8b0e}
  plt_Latn: {name: Plateau Malagasy, test_hash: 7aa2d55a6b61}
  por_Latn: {name: Portuguese, test_hash: e834a3c9ad9e}
  run_Latn: {name: Rundi, test_hash: 2675d0565327}
  sag_Latn: {name: Sango, test_hash: 20c9c9fcc1b6}
  sna_Latn: {name: Shona, test_hash: 3e7653c519f1}
  som_Latn: {name: Somali, test_hash: 3ac2effe6b0b}
  sot_Latn: {name: Sesotho, test_hash: 627ff5d7edf8}
  ssw_Latn: {name: Swati, test_hash: e134a1af91fa}
  swh_Latn: {name: Swahili, test_hash: d0d3c9870b89}
  taq_Latn: {name: Tamasheq, test_hash: ee4fd48230fd}
  taq_Tfng: {name: Tamasheq, test_hash: 13e75c83acbe}
  tir_Ethi: {name: Tigrinya, test_hash: 72efcaccb7db}
  tsn_Latn: {name: Tswana, test_hash: 3de51bd22a8d}
  tso_Latn: {name: Xitsonga, test_hash: b6101cb0909c}
  tum_Latn: {name: Tumbuka, test_hash: 91874ddcd8b7}
  twi_Latn: {name: Twi, test_hash: 9a15f2c0b874}
  tzm_Tfng: {name: Central Atlas Tamazight, test_hash: 2052f5428802}
  umb_Latn: {name: Umbundu, test_hash: fb3742484924}
  wol_Latn: {name: Wolof, test_hash: 243f131f1aa4}
  xho_Latn: {name: Xhosa, test_hash: f3da3520d617}
  yor_Latn: {name: Yoruba, test_hash: 75c182019bd3}
  zul_Latn: {name: Zulu, test_hash: 8aa9d6af6137}
groups:
  africa: {without: [eng_Latn, fra_Latn, por_Latn]}

# In percent.
published:
  - source: AfroBench (Ojo et al. 2023, arXiv 2311.07978; McGill-NLP/AfroBench at 78aaa6e)
    note: Zero-shot, with each model's best of five prompts, chosen on test. The mean is over its 53 columns beside
      eng and fra, por among them. Its cells are accuracy for some models and, to judge by their values, weighted F1
      for others.
    systems:
      - name: gemini-1.5-pro-002
        scores: {acc: {mean: 74.5, eng_Latn: 88.7, fra_Latn: 89.7, aeb_Arab: 87.2, afr_Latn: 87.2, aka_Latn: 80.4,
          amh_Ethi: 87.2, ary_Arab: 87.8, arz_Arab: 87.2, bam_Latn: 60.3, bem_Latn: 80.4, cjk_Latn: 56.9,
          dik_Latn: 53.9, dyu_Latn: 60.3, ewe_Latn: 73, fon_Latn: 60.8, fuv_Latn: 60.8, gaz_Latn: 81.4,
          hau_Latn: 85.8, ibo_Latn: 81.9, kab_Latn: 57.8, kam_Latn: 63.7, kea_Latn: 87.2, kbp_Latn: 68.1,
          kik_Latn: 74, kin_Latn: 84.3, kmb_Latn: 66.2, knc_Latn: 51, kon_Latn: 79.4, lin_Latn: 87.8, lua_Latn: 70.6,
          lug_Latn: 78.9, luo_Latn: 56.9, mos_Latn: 52, nso_Latn: 86.3, nus_Latn: 46.1, nya_Latn: 83.3,
          plt_Latn: 85.3, por_Latn: 89.2, run_Latn: 81.4, sag_Latn: 72.5, sot_Latn: 86.3, sna_Latn: 83.3,
          som_Latn: 86.8, ssw_Latn: 80.4, swh_Latn: 59.8, tir_Ethi: 82.8, tso_Latn: 81.4, tum_Latn: 81.9,
          twi_Latn: 82.3, tzm_Tfng: 45.6, umb_Latn: 61.3, wol_Latn: 63.2, xho_Latn: 86.3, yor_Latn: 85.3,
          zul_Latn: 86.8}}
      - name: gpt-4o-2024-08-06
        scores: {acc: {mean: 72.5, eng_Latn: 88.2, fra_Latn: 88.2, aeb_Arab: 87.2, afr_Latn: 87.8, aka_Latn: 76.5,
          amh_Ethi: 85.8, ary_Arab: 88.7, arz_Arab: 86.3, bam_Latn: 57.8, bem_Latn: 77, cjk_Latn: 54.4,
          dik_Latn: 47.5, dyu_Latn: 59.8, ewe_Latn: 52, fon_Latn: 45.6, fuv_Latn: 64.7, gaz_Latn: 85.8,
          hau_Latn: 85.3, ibo_Latn: 83.3, kab_Latn: 50.5, kam_Latn: 73, kea_Latn: 86.3, kbp_Latn: 47.5,
          kik_Latn: 75.5, kin_Latn: 84.8, kmb_Latn: 53.4, knc_Latn: 57.4, kon_Latn: 77.5, lin_Latn: 86.3,
          lua_Latn: 61.8, lug_Latn: 81.4, luo_Latn: 78.9, mos_Latn: 43.6, nso_Latn: 86.3, nus_Latn: 46.1,
          nya_Latn: 84.8, plt_Latn: 77.5, por_Latn: 88.7, run_Latn: 85.3, sag_Latn: 56.9, sot_Latn: 83.8,
          sna_Latn: 86.3, som_Latn: 85.8, ssw_Latn: 83.3, swh_Latn: 58.3, tir_Ethi: 80.9, tso_Latn: 85.8,
          tum_Latn: 81.4, twi_Latn: 77.9, tzm_Tfng: 12.8, umb_Latn: 59.3, wol_Latn: 79.9, xho_Latn: 87.8,
          yor_Latn: 85.3, zul_Latn: 87.8}}
      - name: aya-101
        scores: {acc: {mean: 67, eng_Latn: 82.8, fra_Latn: 81.4, aeb_Arab: 79.5, afr_Latn: 83, aka_Latn: 72.3,
          amh_Ethi: 79.7, ary_Arab: 82.9, arz_Arab: 83.6, bam_Latn: 54.3, bem_Latn: 67.1, cjk_Latn: 49.9,
          dik_Latn: 45.4, dyu_Latn: 53.7, ewe_Latn: 54.2, fon_Latn: 45.8, fuv_Latn: 50.8, gaz_Latn: 67.5,
          hau_Latn: 82.8, ibo_Latn: 82, kab_Latn: 35.8, kam_Latn: 55.7, kea_Latn: 81.3, kbp_Latn: 51.8,
          kik_Latn: 61.3, kin_Latn: 79.2, kmb_Latn: 55.4, knc_Latn: 56.5, kon_Latn: 66.3, lin_Latn: 69.7,
          lua_Latn: 56.7, lug_Latn: 62.9, luo_Latn: 57.7, mos_Latn: 48.2, nso_Latn: 80.2, nus_Latn: 41.6,
          nya_Latn: 81.5, plt_Latn: 85.3, por_Latn: 83.6, run_Latn: 78.6, sag_Latn: 57.9, sot_Latn: 80.6,
          sna_Latn: 82.4, som_Latn: 82, ssw_Latn: 76.7, swh_Latn: 79.9, tir_Ethi: 79, tso_Latn: 70.2, tum_Latn: 74.1,
          twi_Latn: 70.5, tzm_Tfng: 26.5, umb_Latn: 49.8, wol_Latn: 58.3, xho_Latn: 80.5, yor_Latn: 76.5,
          zul_Latn: 80.8}}
      - name: gemma-2-27b-it
        scores: {acc: {mean: 57.3, eng_Latn: 82.2, fra_Latn: 82.9, aeb_Arab: 80.7, afr_Latn: 82.6, aka_Latn: 58.3,
          amh_Ethi: 75, ary_Arab: 83.3, arz_Arab: 83.3, bam_Latn: 40.6, bem_Latn: 60.7, cjk_Latn: 38.2,
          dik_Latn: 37.5, dyu_Latn: 48.9, ewe_Latn: 40.7, fon_Latn: 34.3, fuv_Latn: 47.1, gaz_Latn: 37.4,
          hau_Latn: 71.7, ibo_Latn: 75.2, kab_Latn: 27.8, kam_Latn: 44.6, kea_Latn: 81.9, kbp_Latn: 45.9,
          kik_Latn: 56.2, kin_Latn: 74.4, kmb_Latn: 43.5, knc_Latn: 46.6, kon_Latn: 56.4, lin_Latn: 55.3,
          lua_Latn: 43.4, lug_Latn: 54.2, luo_Latn: 39.7, mos_Latn: 35.4, nso_Latn: 65.7, nus_Latn: 30.9,
          nya_Latn: 64.7, plt_Latn: 63.4, por_Latn: 83.4, run_Latn: 62.9, sag_Latn: 43.7, sot_Latn: 67.6,
          sna_Latn: 72.6, som_Latn: 70.2, ssw_Latn: 55.5, swh_Latn: 85.6, tir_Ethi: 61.7, tso_Latn: 56.4,
          tum_Latn: 65.1, twi_Latn: 65, tzm_Tfng: 10.5, umb_Latn: 45, wol_Latn: 56.9, xho_Latn: 71.6, yor_Latn: 62.2,
          zul_Latn: 72.5}}
      - name: gemma-2-9b-it
        scores: {acc: {mean: 56, eng_Latn: 81.9, fra_Latn: 82.1, aeb_Arab: 79.3, afr_Latn: 79.5, aka_Latn: 55.3,
          amh_Ethi: 67.2, ary_Arab: 79.2, arz_Arab: 82.2, bam_Latn: 38.3, bem_Latn: 53.3, cjk_Latn: 45.6,
          dik_Latn: 47.2, dyu_Latn: 47.1, ewe_Latn: 44, fon_Latn: 32.4, fuv_Latn: 45.9, gaz_Latn: 41.9,
          hau_Latn: 68.5, ibo_Latn: 70.2, kab_Latn: 28.1, kam_Latn: 45.5, kea_Latn: 78.2, kbp_Latn: 43.9,
          kik_Latn: 54.4, kin_Latn: 68.3, kmb_Latn: 41.9, knc_Latn: 39.2, kon_Latn: 57, lin_Latn: 52.9,
          lua_Latn: 50.9, lug_Latn: 55.7, luo_Latn: 52.5, mos_Latn: 39.4, nso_Latn: 57.7, nus_Latn: 28.6,
          nya_Latn: 68.8, plt_Latn: 60.2, por_Latn: 81, run_Latn: 58.1, sag_Latn: 47.2, sot_Latn: 65.1,
          sna_Latn: 65.7, som_Latn: 67.3, ssw_Latn: 57.1, swh_Latn: 79.6, tir_Ethi: 55.3, tso_Latn: 57.6,
          tum_Latn: 64.5, twi_Latn: 61.6, tzm_Tfng: 5.7, umb_Latn: 42.1, wol_Latn: 56.2, xho_Latn: 67.3,
          yor_Latn: 65.7, zul_Latn: 71.3}}
      - name: Llama-3.1-70B-Instruct
        scores: {acc: {mean: 52, eng_Latn: 86.9, fra_Latn: 88.4, aeb_Arab: 86, afr_Latn: 85.5, aka_Latn: 50.5,
          amh_Ethi: 68.4, ary_Arab: 87.2, arz_Arab: 84.6, bam_Latn: 36.3, bem_Latn: 50.2, cjk_Latn: 31.7,
          dik_Latn: 31.9, dyu_Latn: 39.3, ewe_Latn: 35.5, fon_Latn: 30, fuv_Latn: 46.4, gaz_Latn: 30.7,
          hau_Latn: 75.6, ibo_Latn: 68.9, kab_Latn: 13.3, kam_Latn: 37.9, kea_Latn: 79.9, kbp_Latn: 46.1,
          kik_Latn: 50.2, kin_Latn: 74.1, kmb_Latn: 36.5, knc_Latn: 40, kon_Latn: 57, lin_Latn: 58.3, lua_Latn: 37.6,
          lug_Latn: 58.5, luo_Latn: 33.4, mos_Latn: 32.4, nso_Latn: 55.8, nus_Latn: 27.8, nya_Latn: 60, plt_Latn: 44,
          por_Latn: 86.8, run_Latn: 59.8, sag_Latn: 37.8, sot_Latn: 54.5, sna_Latn: 59, som_Latn: 63.4,
          ssw_Latn: 45.8, swh_Latn: 85.2, tir_Ethi: 51.1, tso_Latn: 49.7, tum_Latn: 52.1, twi_Latn: 59.5,
          tzm_Tfng: 4.9, umb_Latn: 31.1, wol_Latn: 58.3, xho_Latn: 65, yor_Latn: 53, zul_Latn: 57.3}}
      - name: LLaMAX3-8B
        scores: {acc: {mean: 50.9, eng_Latn: 77.2, fra_Latn: 77.2, aeb_Arab: 68.3, afr_Latn: 75.9, aka_Latn: 48.1,
          amh_Ethi: 39.1, ary_Arab: 70.3, arz_Arab: 67.7, bam_Latn: 29.6, bem_Latn: 47.4, cjk_Latn: 35.9,
          dik_Latn: 40.3, dyu_Latn: 36, ewe_Latn: 41.2, fon_Latn: 31.3, fuv_Latn: 36.4, gaz_Latn: 38.5,
          hau_Latn: 67.4, ibo_Latn: 68.6, kab_Latn: 21.1, kam_Latn: 44.6, kea_Latn: 67.6, kbp_Latn: 33.6,
          kik_Latn: 44.6, kin_Latn: 69.5, kmb_Latn: 37.1, knc_Latn: 40.4, kon_Latn: 55.2, lin_Latn: 59.5,
          lua_Latn: 50.6, lug_Latn: 52.4, luo_Latn: 37.9, mos_Latn: 36.4, nso_Latn: 55.5, nus_Latn: 27,
          nya_Latn: 67.7, plt_Latn: 70.7, por_Latn: 67.3, run_Latn: 65.5, sag_Latn: 44, sot_Latn: 58.8, sna_Latn: 67,
          som_Latn: 63, ssw_Latn: 61.3, swh_Latn: 75.5, tir_Ethi: 27.6, tso_Latn: 53.7, tum_Latn: 60.1,
          twi_Latn: 49.3, tzm_Tfng: 3.8, umb_Latn: 32.6, wol_Latn: 54.1, xho_Latn: 71.7, yor_Latn: 57, zul_Latn: 73.6}}
      - name: Llama-3.1-8B-Instruct
        scores: {acc: {mean: 44.6, eng_Latn: 62.6, fra_Latn: 73.9, aeb_Arab: 75.3, afr_Latn: 76.7, aka_Latn: 46.2,
          amh_Ethi: 36.6, ary_Arab: 78, arz_Arab: 73.4, bam_Latn: 37.4, bem_Latn: 36.6, cjk_Latn: 39.5,
          dik_Latn: 34.7, dyu_Latn: 36, ewe_Latn: 33.8, fon_Latn: 34, fuv_Latn: 33.4, gaz_Latn: 39.8, hau_Latn: 57.6,
          ibo_Latn: 44, kab_Latn: 26.4, kam_Latn: 28.1, kea_Latn: 73.4, kbp_Latn: 36.9, kik_Latn: 37.5, kin_Latn: 49,
          kmb_Latn: 38.1, knc_Latn: 40.1, kon_Latn: 49.1, lin_Latn: 47.2, lua_Latn: 43.2, lug_Latn: 39.1,
          luo_Latn: 34.6, mos_Latn: 34.4, nso_Latn: 48.8, nus_Latn: 25.7, nya_Latn: 44.8, plt_Latn: 47.3,
          por_Latn: 80.4, run_Latn: 41.9, sag_Latn: 38.4, sot_Latn: 47.9, sna_Latn: 42.7, som_Latn: 49.1,
          ssw_Latn: 45.3, swh_Latn: 66.2, tir_Ethi: 17.8, tso_Latn: 42.7, tum_Latn: 44.5, twi_Latn: 49.9,
          tzm_Tfng: 10, umb_Latn: 36.8, wol_Latn: 53.8, xho_Latn: 45.5, yor_Latn: 45.9, zul_Latn: 48.9}}
      - name: gemma-1.1-7b-it
        scores: {acc: {mean: 42.7, eng_Latn: 75.7, fra_Latn: 74.4, aeb_Arab: 71.7, afr_Latn: 75.2, aka_Latn: 42.3,
          amh_Ethi: 23.1, ary_Arab: 71.9, arz_Arab: 71.9, bam_Latn: 37.7, bem_Latn: 44.2, cjk_Latn: 37.4,
          dik_Latn: 38, dyu_Latn: 45, ewe_Latn: 36.6, fon_Latn: 27.6, fuv_Latn: 43.6, gaz_Latn: 33.3, hau_Latn: 46.1,
          ibo_Latn: 48.8, kab_Latn: 24.4, kam_Latn: 43.1, kea_Latn: 69.6, kbp_Latn: 34.7, kik_Latn: 42,
          kin_Latn: 38.7, kmb_Latn: 33.6, knc_Latn: 44.6, kon_Latn: 46.6, lin_Latn: 43.5, lua_Latn: 43.6,
          lug_Latn: 38.7, luo_Latn: 40.9, mos_Latn: 38.3, nso_Latn: 40, nus_Latn: 29.1, nya_Latn: 46.6,
          plt_Latn: 49.4, por_Latn: 74.3, run_Latn: 35.5, sag_Latn: 41.1, sot_Latn: 44.6, sna_Latn: 38.2,
          som_Latn: 39.5, ssw_Latn: 36.4, swh_Latn: 57, tir_Ethi: 15.5, tso_Latn: 38.6, tum_Latn: 40.8, twi_Latn: 41,
          tzm_Tfng: 13.4, umb_Latn: 31, wol_Latn: 51, xho_Latn: 50.6, yor_Latn: 33.5, zul_Latn: 41.2}}
      - name: Meta-Llama-3-8B-Instruct
        scores: {acc: {mean: 37.2, eng_Latn: 77.9, fra_Latn: 77.6, aeb_Arab: 63.9, afr_Latn: 53.1, aka_Latn: 39.5,
          amh_Ethi: 11.9, ary_Arab: 67.3, arz_Arab: 68.8, bam_Latn: 33.5, bem_Latn: 37.1, cjk_Latn: 30.3,
          dik_Latn: 30.8, dyu_Latn: 30.4, ewe_Latn: 28.5, fon_Latn: 21.6, fuv_Latn: 30.7, gaz_Latn: 21.5,
          hau_Latn: 46.9, ibo_Latn: 43.3, kab_Latn: 20.8, kam_Latn: 33.2, kea_Latn: 55.1, kbp_Latn: 22.8,
          kik_Latn: 38, kin_Latn: 45.7, kmb_Latn: 29.7, knc_Latn: 31.6, kon_Latn: 42.1, lin_Latn: 44.8,
          lua_Latn: 34.9, lug_Latn: 34.2, luo_Latn: 30.6, mos_Latn: 34.6, nso_Latn: 36.1, nus_Latn: 24.5,
          nya_Latn: 39.9, plt_Latn: 18.5, por_Latn: 79, run_Latn: 42.4, sag_Latn: 35, sot_Latn: 38.8, sna_Latn: 42.7,
          som_Latn: 44.2, ssw_Latn: 40, swh_Latn: 66.3, tir_Ethi: 11.9, tso_Latn: 32.8, tum_Latn: 37.8,
          twi_Latn: 38.8, tzm_Tfng: 10, umb_Latn: 30.2, wol_Latn: 43.4, xho_Latn: 33.4, yor_Latn: 30.5, zul_Latn: 40}}
      - name: AfroLlama-V1
        scores: {acc: {mean: 25.6, eng_Latn: 6.4, fra_Latn: 6.5, aeb_Arab: 34.5, afr_Latn: 6.4, aka_Latn: 29.2,
          amh_Ethi: 6.4, ary_Arab: 6.5, arz_Arab: 6.4, bam_Latn: 6.4, bem_Latn: 41.7, cjk_Latn: 33, dik_Latn: 28.5,
          dyu_Latn: 29.6, ewe_Latn: 6.5, fon_Latn: 7.3, fuv_Latn: 37, gaz_Latn: 21.5, hau_Latn: 6.4, ibo_Latn: 6.4,
          kab_Latn: 21, kam_Latn: 43.6, kea_Latn: 52.7, kbp_Latn: 25.5, kik_Latn: 41.4, kin_Latn: 6.4, kmb_Latn: 37.6,
          knc_Latn: 34.6, kon_Latn: 46.8, lin_Latn: 6.4, lua_Latn: 37.1, lug_Latn: 33.9, luo_Latn: 34.2,
          mos_Latn: 32.4, nso_Latn: 38.6, nus_Latn: 17.3, nya_Latn: 41.1, plt_Latn: 33.2, por_Latn: 65.6,
          run_Latn: 40.4, sag_Latn: 41, sot_Latn: 39.7, sna_Latn: 6.4, som_Latn: 6.4, ssw_Latn: 57.3, swh_Latn: 6.4,
          tir_Ethi: 6.4, tso_Latn: 6.4, tum_Latn: 39.5, twi_Latn: 31.9, tzm_Tfng: 10.6, umb_Latn: 35.9,
          wol_Latn: 42.2, xho_Latn: 6.4, yor_Latn: 7.4, zul_Latn: 6.4}}
      - name: Llama-2-7b-chat-hf
        scores: {acc: {mean: 19.8, eng_Latn: 45.5, fra_Latn: 40.1, aeb_Arab: 41, afr_Latn: 21.7, aka_Latn: 21.7,
          amh_Ethi: 16.9, ary_Arab: 41.4, arz_Arab: 41.3, bam_Latn: 14.3, bem_Latn: 25.1, cjk_Latn: 21.1,
          dik_Latn: 21, dyu_Latn: 19.6, ewe_Latn: 19, fon_Latn: 14.1, fuv_Latn: 24.1, gaz_Latn: 12.7, hau_Latn: 14.3,
          ibo_Latn: 23.1, kab_Latn: 10.6, kam_Latn: 20.9, kea_Latn: 20, kbp_Latn: 14.2, kik_Latn: 27.9,
          kin_Latn: 18.4, kmb_Latn: 10.3, knc_Latn: 16.6, kon_Latn: 28.9, lin_Latn: 24.1, lua_Latn: 18.5,
          lug_Latn: 22, luo_Latn: 15.9, mos_Latn: 11.6, nso_Latn: 19.5, nus_Latn: 14.7, nya_Latn: 24, plt_Latn: 22,
          por_Latn: 32.7, run_Latn: 11.7, sag_Latn: 24.3, sot_Latn: 14.3, sna_Latn: 20.1, som_Latn: 11.5,
          ssw_Latn: 15, swh_Latn: 17.7, tir_Ethi: 15.8, tso_Latn: 14.9, tum_Latn: 21.5, twi_Latn: 27.8, tzm_Tfng: 9.7,
          umb_Latn: 14.7, wol_Latn: 13.5, xho_Latn: 16.3, yor_Latn: 20.5, zul_Latn: 13.3}}
      - name: InkubaLM-0.4B
        scores: {acc: {mean: 6.1, eng_Latn: 9, fra_Latn: 3.9, aeb_Arab: 4.5, afr_Latn: 5.3, aka_Latn: 3.4,
          amh_Ethi: 8.9, ary_Arab: 5.4, arz_Arab: 3.9, bam_Latn: 3.7, bem_Latn: 7.5, cjk_Latn: 5, dik_Latn: 6.9,
          dyu_Latn: 6.8, ewe_Latn: 7.3, fon_Latn: 11.6, fuv_Latn: 4.5, gaz_Latn: 8.2, hau_Latn: 5.5, ibo_Latn: 11.7,
          kab_Latn: 4.9, kam_Latn: 5.3, kea_Latn: 4.8, kbp_Latn: 8.1, kik_Latn: 8.1, kin_Latn: 3.7, kmb_Latn: 6.3,
          knc_Latn: 4.2, kon_Latn: 5.7, lin_Latn: 4, lua_Latn: 5.2, lug_Latn: 5.8, luo_Latn: 3.7, mos_Latn: 5.2,
          nso_Latn: 6.4, nus_Latn: 3.5, nya_Latn: 6.8, plt_Latn: 4.1, por_Latn: 4.2, run_Latn: 4.6, sag_Latn: 4.8,
          sot_Latn: 3.2, sna_Latn: 9, som_Latn: 8.5, ssw_Latn: 8.4, swh_Latn: 7, tir_Ethi: 9.2, tso_Latn: 6.8,
          tum_Latn: 9.3, twi_Latn: 5, tzm_Tfng: 2.1, umb_Latn: 6.5, wol_Latn: 5.8, xho_Latn: 8.4, yor_Latn: 6.4,
          zul_Latn: 8.2}}

source:
  url: https://raw.githubusercontent.com/dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57
  hashes:
    aeb_Arab/dev.tsv: db6405959620511868f8753c16d1091c5329e85fb0e847ac0adf23a0761643af
    aeb_Arab/test.tsv: aa13010b27c7132d12cfdbd546dc18204f3fbae022b8431a867aafebe4b8645e
    aeb_Arab/train.tsv: bb4513199f056411240a85f7dfce17d755f82606578186a2b2a1e1d155311c2a
    afr_Latn/dev.tsv: eb0eba9f5fd19243ede8ab5f5a020822b100619a702c0b80fa16512263b09a05
    afr_Latn/test.tsv: dd5869e4a6dc4d9a506f94cb5a4d8ad77ba89556240f8cdd9604ab95771614b3
    afr_Latn/train.tsv: 7b754b6446b58b9cd430109f8278a52759a32c26f6b3d315c3de6e3396818078
    aka_Latn/dev.tsv: 8ff1beddc11356158af8827827d55befbc16485c048145f41c9e5d2c0c530856
    aka_Latn/test.tsv: 772eea2fa477a397620557a20f356c73a9ae6e6e53576999b3e590b6b3e3dfe6
    aka_Latn/train.tsv: 52784455313af23926c0c43d2862521298bbd15d0c1e721ddd12002d8eb1402c
    amh_Ethi/dev.tsv: 68fe9ef59a3a08b88f9da3ee08688987994cba825afe1769ea5cf464bc7680cd
    amh_Ethi/test.tsv: cb2561679c995878933280644c24ee3222106196e29048ea14b2c1ba9d1b45ac
    amh_Ethi/train.tsv: cc902c80ecf48f81d7b1f0aadf01467a11446522444f9c321838cd7fad76d234
    ary_Arab/dev.tsv: 61556e05edafe57ce426101d7c1d3ea650e0974f8852547641734a22a7a6b635
    ary_Arab/test.tsv: 46667f61f0dd0ed4d595c5e6f32ccaf5bb4e47a0ffa1a752d987392c4327f459
    ary_Arab/train.tsv: 04d24fe270981de85fdc3656f1ce398caf973cff2b71b9d2a2f6e624e8780a47
    arz_Arab/dev.tsv: f445e9244c19c6471fad61904588558ac1f1f0fea7023eaa572da32f1495af18
    arz_Arab/test.tsv: 4762488010f51a1fdb00c7aa53a68e9d40b781d1875aa5b8ba666c6b503cd748
    arz_Arab/train.tsv: 5fa7e2fc8f8ea2afb59dc58215112a87d53dab3ace880d38f26fb168104ee7ef
    bam_Latn/dev.tsv: 29f11d714396e33957c4c3ee83e0224c7a0c4313ca2b17c46da1de968c0a6d89
    bam_Latn/test.tsv: 6c1d2fa9a1891d04056eee22e96cd3530ffb62b186164efe07458f01e5bcf280
    bam_Latn/train.tsv: ebeb3b2d55719761cbf48fff15f92ede7adc5ba066c832a164034e68d4cd0bc8
    bem_Latn/dev.tsv: 86bfaedbf119ab414a6ac0a48344171e13185587fc39ffd8b99518eb3f7c40f9
    bem_Latn/test.tsv: 2e6ad5e7badf38afdc108f125ccd55c4ccf0eb1147145c362cf1a468bc39a96b
    bem_Latn/train.tsv: 9fe105ad87a04979872881beafb1d3739573ef5da9d6ed63169111982e2a533f
    cjk_Latn/dev.tsv: 4646d6d28069edb13f2247fc7fe49082e8316809358eb74a8ce516cf590e753c
    cjk_Latn/test.tsv: 692284d983b1fb798165492a84730be3418a024ae077b8da531d3dc02996fd3c
    cjk_Latn/train.tsv: d9bbf6386cef64208e21005fd4fd9e74f162cda1a42c3a5489477944167d403a
    dik_Latn/dev.tsv: 852677e96d5671c7949c0bea21e93f92c368a477c3a44cfb683cf7f3ff75e21b
    dik_Latn/test.tsv: 05b46c6f4b872018914572e976b3ea165bc48847c9e742cfffd1db2baf669b54
    dik_Latn/train.tsv: dc9b140b9847da7f7dfa84ddd20e563aaa9a7527d937f8a6b456ebb0e0595dd8
    dyu_Latn/dev.tsv: e5225826a87a0f7b535711d225d798dc6c779990a388278fa691bac7495b08ea
    dyu_Latn/test.tsv: aba5483f6a0078798380303ca580b6137e1cca4d9399e61dcec2fcd00357d0e8
    dyu_Latn/train.tsv: 5ed034c9bd9f40ad78db0a7939e74a55c2b48adb5a3ef95366b497b678f91fca
    eng_Latn/dev.tsv: 48fe23ed3c66e6978c6cdeff3f661ab9ea6451001d967e23d94796b009777181
    eng_Latn/test.tsv: fd7012f846f5a8caead1e7419023d64a28351893f3d9c7ebcde4c5481ca5d326
    eng_Latn/train.tsv: 056c2989673d0724cb27edb0d9ee5c6305b2548c17f9fd8f2092f40c98ac0156
    ewe_Latn/dev.tsv: 50ae4b379ef25eae85fb455031f966dbb6fb80e55383dc594591790d14238e57
    ewe_Latn/test.tsv: c8ba016b2e8dac0cf25e19950fbdb18a3e07ec511de1b09659ebf47292b2ba89
    ewe_Latn/train.tsv: 74f9862f37f9a9f89f95e43daa295bbd5348db671d2e4eead7e06d1ca0901a34
    fon_Latn/dev.tsv: 0b41b812ad418f1fc4b1233dfdd9641e94e9d03c1942add5c5e37089580c3ab9
    fon_Latn/test.tsv: f84f31f3dd7637cc26d166e6b13bcf7153d78a479562c9baf2382a5f209ac81f
    fon_Latn/train.tsv: 736e50b5b94fca6219d203fb88a2e80fc66858134a01dec9277943255ac86faa
    fra_Latn/dev.tsv: 6a1bf1201dbd9aee5d57a5fe65a5ffa5e733d486e7f0c658c264b764e4bde35f
    fra_Latn/test.tsv: 6ef23d135ee0bde78d907a908dbb5127ab27ee1189b0c2e3db51f328e0707d05
    fra_Latn/train.tsv: a958d94907b591b27f9be4d878efa01d597992cd707d761358424d16c7919350
    fuv_Latn/dev.tsv: ffe78826c226794013b311f3101ea3717e4d2f54fb29ba245d8b3f1e753e4106
    fuv_Latn/test.tsv: b7f3347c4cedf87099feb4c6a2384fd5423567d125b337b0335ac21913a0d31f
    fuv_Latn/train.tsv: fe0dcbc709d2730572a4923b5742e328b0900c8160b6c431937c87c5ea0b7f27
    gaz_Latn/dev.tsv: ef78ec5eb1f40ee55abdc76e26b497d05a40f8f6f2d53755a2988bba0ebe2eb9
    gaz_Latn/test.tsv: a5b9ed7a639602668dec7759e51806d5ec83aafae1781c346c18ec0d90810fc5
    gaz_Latn/train.tsv: 3fe263c690ac7bc4ba55eeaa47410b56859afa74cb079c223524fccdc28a0240
    hau_Latn/dev.tsv: dbba8629e41ca9a4b8fce968f33e3685a7572afb47208ba94d9d3c98f5c44b01
    hau_Latn/test.tsv: d8c32b380a412a92f9e6b38e536342af6ab787696a273681f2508b97472c7b26
    hau_Latn/train.tsv: 4878435fcc124590a3a9e2d2951faf732765b9fecf793ea40da7437cdef07ebd
    ibo_Latn/dev.tsv: 11e782572e4d95b7b0b8739ca14d552ee8bda9ef21383b77fb720f90a28d6ffe
    ibo_Latn/test.tsv: 9f086f683695ed616d58df3bf0eb7fc1b006d4c2b1bb6097cef1ce953d768c6f
    ibo_Latn/train.tsv: 6e1036d8dd5ca785d6d16d11919678fcb3b4253542e9cba6c32af7e0ad0680e9
    kab_Latn/dev.tsv: 32feea83cd79ad823e34b76b0b46a787405f6c443da051474e68b0d1eaee4637
    kab_Latn/test.tsv: dbf4c1e38e46e8b882fbbc86d18f2b1cfe756bb055a4a3db7edc13b919d99f07
    kab_Latn/train.tsv: 5ea08b279d23b8db7121e2ec3f604a7817f787d9c06887d5d3260b4872f9f1e3
    kam_Latn/dev.tsv: 91140aff6e23aed07f85ed22e260c329bc81b0194312f02e40490137439b6dc5
    kam_Latn/test.tsv: 18719780bef69517d0b58d5cd749459f3a26cd5e7b7e6aa28cc46e216bf72ad7
    kam_Latn/train.tsv: d7ee9c9552390571a3dc72eed82d3ca193a252e0440ac6231c300532c9e3b7ec
    kbp_Latn/dev.tsv: f568343839fda89473b52e1bf867b3350a579c74894050e446aaf940c9e57fbe
    kbp_Latn/test.tsv: 74ca902dcb8f1404a7eb4e2cee77613347d2727d6033e9f8182ef20a7434c120
    kbp_Latn/train.tsv: 5f9f22ce1423c506fd51bebfce53c62706f3b2c26be14df7359a498443c4bf6c
    kea_Latn/dev.tsv: 664184331529bdc34bb80acb817de75f3dd7975b5614ebdba249eff70b3e296a
    kea_Latn/test.tsv: d4fe290ed2869546d2dab9585c818b409c70d0cf0f71b7b9b2f09a681580bbd5
    kea_Latn/train.tsv: e5d3f86656b631ab3ee84c85aaaaa4122fef4a1b927807a32958a75624214ac3
    kik_Latn/dev.tsv: 4d1aa8dfdc03d01980a8557e1a583844333c3b2cfad6781956f74a8212edf609
    kik_Latn/test.tsv: 0c8ccf35612ae69e54057cd687e88d45e92103ac67cb6baa32ebf9961c7cd3ef
    kik_Latn/train.tsv: fe6353260ed48492d8dc7b3b213e97f480531f1050bf6a7a9f590fb77a750819
    kin_Latn/dev.tsv: a62b09e649ff1fe7d4f21edb1d87b2e846e1619e33b4657ce27947b1e7bb52af
    kin_Latn/test.tsv: 4f4c20016ca208bc6774c876c7ca3c0fe16af3ca51b452ead34792978805ba42
    kin_Latn/train.tsv: 2f0f8b43c54517d62e76487552d8372d3017615cd1f50aedadac0c63bc504507
    kmb_Latn/dev.tsv: 087e20e6010ca77c891aff8620a2d8ac891feebb0c1102ea086f6e5aa9ce8c07
    kmb_Latn/test.tsv: 6b4612150d9dfd9492c187d82c9707d49d2633e25d03186e42ddf3e088ad6474
    kmb_Latn/train.tsv: 02201673021dd41e3d164b8c69e0230f36d27254c55d7309134015ca24631b39
    knc_Arab/dev.tsv: 94220b67777dc46822b1a3054ba5a0024ab77e94180b40a8431fa3faa4d74584
    knc_Arab/test.tsv: 3a5e3a16f7adf8410399f894cf6575620457d7a80cba1a70c499053dadba10f7
    knc_Arab/train.tsv: ee7b1029b3cd5f263e0240fe7c605841537ad8f7283d976206d91af61a7f108b
    knc_Latn/dev.tsv: b95f869fde2b8b5969bc7cb5ce7a52c3820502f931b86efdf0c1adbdc02beec2
    knc_Latn/test.tsv: 428ad66dc73ae3af81bbf2d8fbbb2f348b2509a533d3aac6f1fe7c6fced42783
    knc_Latn/train.tsv: 5bb5c9bec42538be3ff61960d45b530f90fbab86cb63f6d702d7cb2bbc175c13
    kon_Latn/dev.tsv: c439d27499cf6e303b4246317718f6e81d0ca9efd30aed142e27169f292b1008
    kon_Latn/test.tsv: e41c8e43b46b0265e72e80d602f00e9e92f8732e133eb8a4a8c78e8794cf70ea
    kon_Latn/train.tsv: 914668fad11160fa91aaa79b48cc8295c6c566e198f84274f58a02e100a839bc
    lin_Latn/dev.tsv: be15e2c3d107904a335f7c335f3328d6b7b434c03a6c2f5928f2c01e949b4de6
    lin_Latn/test.tsv: 7ccea50e1ac74d0ab78d41bdc258b90f21e8c20295da86c7a48f1c099ad77b76
    lin_Latn/train.tsv: 032dff29a9078d5db25d1774db6690c39bfc248be9aa99b14cf92187744a8ed6
    lua_Latn/dev.tsv: e74b437946e980d383d215dcaca9bbc6a137953b5bc141783643331605ac023d
    lua_Latn/test.tsv: 98500d900d3bcb35802a15ce653b5871c2c9fa1273ef2caa3bc7e6e305cca97d
    lua_Latn/train.tsv: 088ea8f9d1e5148d13e27b697e2303442c19dd158f7f5a7fd5c097a236a91bbd
    lug_Latn/dev.tsv: b6c959ec00eb316f5f0a3b5f314939aa65859d7909df375b43b296f6688b8370
    lug_Latn/test.tsv: 2de8d1fec85600884cfaf11913b3fdbd45ff1faf5b16dab98a981f735ba2f65b
    lug_Latn/train.tsv: 7e60bafc80f309a7bded819b1d54951f310d3b378f8307c4c0de9dfe1dad1094
    luo_Latn/dev.tsv: f7358dfcd1cb6b20ffdd008495778dd70583eaa6719425677d4e5cc0f97d1ebb
    luo_Latn/test.tsv: 763b5e1ec4b87792208e7eccef7cf7a69ef5a91f1575de228576b4a833dd467a
    luo_Latn/train.tsv: fd66dfc9665f9b957724d759167fcaf20995de930ac2e9c00874e572c2e8624f
    mos_Latn/dev.tsv: be209da28176bef4e6f454b028aa7f8bc3a953a0994fb230e772b31870581d93
    mos_Latn/test.tsv: b4f986b5f210f8a75c6cb37b397fd6ee83d173f172680541f5bb4cb0ecb2adfe
    mos_Latn/train.tsv: 75ee9f4d13df70b5e0ec6494705fac080a4360d524f5a59a2f5850c8a8ed0aed
    nso_Latn/dev.tsv: b08eae2f141fcae68d7521d40adfffe8812d7977024c1e50c090ca3b259bb353
    nso_Latn/test.tsv: bbaef83b64e9bf98ec5e914539b5b2b23001a27ab1bbc709dad9e96d53ed3f1d
    nso_Latn/train.tsv: 4d353cfc5e94146d634de52c62674b08c8806520998cb25f17723f26de6bd25f
    nus_Latn/dev.tsv: 03974fe03444889758e19ec30290b596e19cadfada69a2aba3298d64897a5dad
    nus_Latn/test.tsv: 9367c6fd4dc498aef6d777a6c9eaba092a3e8a8a5b31d8ef8d545b67c2f836fa
    nus_Latn/train.tsv: 85f060308113924682c252314e195a602e5c6671908b9961e7858efdc5e45c84
    nya_Latn/dev.tsv: 87d1374c03d2240eef598c255d6f5205ed5a61291a625fd70ae12213f99d76d5
    nya_Latn/test.tsv: 7ebcf4ba8015654e9527b1c511e1f1e42858f3eb08df1a131e827c3a84e140e1
    nya_Latn/train.tsv: 060d0d45c9f6c1dfbfb0711c845f349ea3add0a1ed01ce8c8e6c0f313ca0b856
    plt_Latn/dev.tsv: a070f617fac73885726d76faa167d0b3ec627b84aba1b0edb8723d3996fd36f9
    plt_Latn/test.tsv: f6ec4692257f8c1ae3db769c7d408ef4f7d870ee3e81b4ad364b18f858643696
    plt_Latn/train.tsv: 2fd1ba16887f252b0459ea10834b282aa27d3304a452ef13312a64cd42adba5e
    por_Latn/dev.tsv: 1e303d34866f9a8afb6ae1009c9185115fa6a3260fc6346b66f7696f41e8fb39
    por_Latn/test.tsv: d13f67bf06d1a00b9f25aeda8ccd33d56ca252f3352e4e2bf085438d5b6541b1
    por_Latn/train.tsv: 0c4967359ac06cee4a274d21bfea027bef90c9c0e6c346eb9a8c01511ca0cd84
    run_Latn/dev.tsv: 5b6fecaa4926f859eec3667363a20201dab1fb3d6d7a3c57ec6ba9629b69f431
    run_Latn/test.tsv: 5e4da21cf9082c6b94657f313bc8bfc0e41df083acc9222d0a4133044d3e27e9
    run_Latn/train.tsv: db64f00072265266430983660643c677a6fbeca587bb578089d63264540dff8c
    sag_Latn/dev.tsv: f0c8dc30c68b73c6878007dcf46a4c92531958ec43ab73f66c3e465e5a4a4542
    sag_Latn/test.tsv: 8c6a3bdf40eb91737fcc4778e2756af60e171ee24b2d83dd84aa634d4cfc7e5b
    sag_Latn/train.tsv: b503d86d747c819955039a02e0d71d5836b79a0549fbeab7e4cd3caeb62aeae5
    sna_Latn/dev.tsv: 02632687ff728673fd1fe913d9c0fafb158cf8150629163eebd231d6840dd0b9
    sna_Latn/test.tsv: 1848f6404499f3c3d0673a44f402615cc6c7940638a627e21ad36dcc82581dfc
    sna_Latn/train.tsv: ed5101cc7ffa1c6b507af24906a5ffeccd44842503d72d1e05bc23f37769ea50
    som_Latn/dev.tsv: 423275242f172b15e02c8957a4712d684b74b832b8dc68262519d2145e72e8e8
    som_Latn/test.tsv: b71f4b611b590d43e2683db542c2ee1eeeebd94a4b8ac238e479e3e4162cb47b
    som_Latn/train.tsv: 16b8a04f910d819426556170f7d47f1dbffdffaf31b8fd57112f0c561d1947b4
    sot_Latn/dev.tsv: c0e4abc4a0672d3b1f586a1c81a1ac2575d72153201618df28d43fe865cd56e5
    sot_Latn/test.tsv: 4d5e6056a0063b0c65834d56e54b338fc093c7dfc25134bac524fe8e63234a28
    sot_Latn/train.tsv: 04e82efdacd1c58c2e819669e07161c74c24f393e2964302f3cd8676fd3373ab
    ssw_Latn/dev.tsv: 52e71f93c8cd5076122b682efaf9fe22648dc04aa0a29d545df2ccfde4b5f9d7
    ssw_Latn/test.tsv: aaae9145899aae58251bc16d60c45171cc15523dca7dbe477d82c8c9f6d560ae
    ssw_Latn/train.tsv: 9bb8dd56dfc01f2758d02e0fcba1d2f15a87d76977988f1790564f79f26940cc
    swh_Latn/dev.tsv: b8dfce0f80e7fd5b94a1fdc224fe4bbac6d237061d4a75ec4bb311d8493b3add
    swh_Latn/test.tsv: 008e4ff2441c46d6fc92714658dedb2c185bafe06cb914e03342734a3a2c8288
    swh_Latn/train.tsv: 80eb1a48a96e895bed890ee2fcdd17ef776dbc330021e601fbf978711b850b01
    taq_Latn/dev.tsv: 93aec63e57448e1db97300d2946725e9a192f1f9895f37dd5aee1f83a9ff0f1c
    taq_Latn/test.tsv: 15befe5ccb83fe07b2581c3b23b946219cdef99443540a9273aa918cf788942f
    taq_Latn/train.tsv: fc3a29dac184b8a0e9a930f32fe5aff5639257791a036aa12d10c65d108f0abb
    taq_Tfng/dev.tsv: be0c783993cfb54eb3d3bf0e14da023b215cc595c4e29ab961d68196c6b17bb2
    taq_Tfng/test.tsv: eab8b9bddf7d006bf07b05daf3375778cf5f0d9c8f2f0546f054c2fa05b920b3
    taq_Tfng/train.tsv: 5f964f27946eb5363fea9f59cc553b79e0ead1a6d640c4b4aec2779c58aebf7b
    tir_Ethi/dev.tsv: 4d79b773587445ec354bb853eebbd5ccb570c22720a17c39bf97a0acb3b4ddfd
    tir_Ethi/test.tsv: 6e32fef32d5e3a15b4831dc5541372e8780348eb9e208cc7ed5ea9c2910e82af
    tir_Ethi/train.tsv: dd583e6accb257b6c85019e78a53124c7fabcb41c472480da07c87aa0a42f3bb
    tsn_Latn/dev.tsv: 1dac9a12e4b26435b203db56db8a7018efdf4d46983df8bef76db7108bbe9aab
    tsn_Latn/test.tsv: 81418c3d0d83a5526fe7135e7d6d839d11cc4242f1a403a257044377e44d5e19
    tsn_Latn/train.tsv: e34243c5832e9a495b290bb6adc9b11624810a31be7c44011f6756a02e416501
    tso_Latn/dev.tsv: 8c35bf7afbf3de6523fc7a7c18c19a7c2fdacd10cb2286c77ce38fcc7f732848
    tso_Latn/test.tsv: 52da387edc70bee8e8fa85a40636d372bc2b9a8f1353254bac24ed972a9dfd86
    tso_Latn/train.tsv: f14cac8dfa227da5234bc33ff44201d6da6e00d5af2143663da588f87d2d74d3
    tum_Latn/dev.tsv: 57e5e9d2bbb6b63d3bc7c369712283c87f0ef3ba3085d0839451375b466765af
    tum_Latn/test.tsv: 5d450a1c4160af048129e47df01025bcc4d1c027ccf7fe33d828e6a18c185335
    tum_Latn/train.tsv: 93639b33b40d8c9557d07947a3f1bfa8b4b8a6aa522c55d563cb60811ded004d
    twi_Latn/dev.tsv: 7968237ea2801e16a73064607a4ceb8777d0a77231a248a81561ed880e86c7f1
    twi_Latn/test.tsv: 355a4290aa2a1f91d9b8d398c0fca8303bb36da36f56bfb70f9d76d41b6cd1b2
    twi_Latn/train.tsv: 079494bf2e837bb2d376ad468f408b38c5398774922b7c49569b48cfa418ea5e
    tzm_Tfng/dev.tsv: 4d7cd7e3548d50c6dd898ad5a913c29bc74834f1ab49c3f2057e4dc3692768ee
    tzm_Tfng/test.tsv: 7b156ca6323d301a084eab6d1f8a2596ca9305fc6c1cd94ca176ae3ccd90387a
    tzm_Tfng/train.tsv: 40daf3fa23c8653778b6ec5980384a6e0312c4917ac9ebdbbb1734b8eed17174
    umb_Latn/dev.tsv: b6475b8561e6a9e7e966b2aa787ca879410f0314c6df36d23a5194538d56ea5d
    umb_Latn/test.tsv: c68fa3e69e52796cf920029df6ea97693acaf38029d721d3e60c65f3b410047a
    umb_Latn/train.tsv: 2398da133c96b703ba7cba3ca9d726e49df12bdbf87411380b8c93d0e90d993a
    wol_Latn/dev.tsv: 3d102303217c9009844e93115c0e4e31b9a21e97f901fa7c6c1427d68e270564
    wol_Latn/test.tsv: c953c1361a48f44870fbdef3ad8724f068f8255f04360a8de32000cc77ec0195
    wol_Latn/train.tsv: 1e658f1a7117f58658de927453be88fd2d4900b4afee00c62c91065e9a249310
    xho_Latn/dev.tsv: b9ba5a1812085dff03a81ffb50576367be75eb6231ae72a9fd5b3a7b16ecaaf9
    xho_Latn/test.tsv: da22e79f3aa77219a3ddfc25a78bf1cfd12b105cbf1ac96407c9b177f3173e55
    xho_Latn/train.tsv: d48646a53644af1126c5d1ed50e0e704525b608536b41cf2d4d016310d063e81
    yor_Latn/dev.tsv: 1cbbfccf4997bb583ee18241482856e3bca815097a5195261d56f6fd98242295
    yor_Latn/test.tsv: acccab95146351c0ffaea5d7899bb9960a77be970e0c6ff6d7d09e0df3a45a29
    yor_Latn/train.tsv: d6d864efea7286081a2b08f55d5b69a339e94a0c87456c68ee643dedc0fa90fd
    zul_Latn/dev.tsv: 389ba9965032fde13d190bc2ed83eb393e4898fc6968911c3bdece18c330b3a2
    zul_Latn/test.tsv: d0f1cc1f6031ab9609a66c3d995d26f268a59211bff025e1834773868d7bf93d
    zul_Latn/train.tsv: 5a8a6dbecbc3010d0ec761ae161517363f8afee710d58eb471d8af8ba89fd4d1
