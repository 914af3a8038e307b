"""The 60 intents and 55 slot types. Every label list in a prompt comes from here."""

OTHER = "Other"

_ACTIONS = {
    "alarm": "query remove set",
    "audio": "volume_down volume_mute volume_other volume_up",
    "calendar": "query remove set",
    "cooking": "query recipe",
    "datetime": "convert query",
    "email": "addcontact query querycontact sendemail",
    "general": "greet joke quirky",
    "iot": "cleaning coffee hue_lightchange hue_lightdim hue_lightoff hue_lighton hue_lightup wemo_off wemo_on",
    "lists": "createoradd query remove",
    "music": "dislikeness likeness query settings",
    "news": "query",
    "play": "audiobook game music podcasts radio",
    "qa": "currency definition factoid maths stock",
    "recommendation": "events locations movies",
    "social": "post query",
    "takeaway": "order query",
    "transport": "query taxi ticket traffic",
    "weather": "query",
}
SCENARIOS = {
    scenario: tuple(f"{scenario}_{action}" for action in actions.split()) for scenario, actions in _ACTIONS.items()
}
INTENTS = tuple(intent for intents in SCENARIOS.values() for intent in intents)

_SLOTS = """
    alarm_type app_name artist_name audiobook_author audiobook_name business_name business_type change_amount
    coffee_type color_type cooking_type currency_name date definition_word device_type drink_type
    email_address email_folder event_name food_type game_name game_type general_frequency house_place
    ingredient joke_type list_name meal_type media_type movie_name movie_type music_album music_descriptor
    music_genre news_topic order_type person personal_info place_name player_setting playlist_name
    podcast_descriptor podcast_name radio_name relation song_name sport_type time time_zone timeofday
    transport_agency transport_descriptor transport_name transport_type weather_descriptor
"""
SLOTS = tuple(_SLOTS.split())
TAGS = (OTHER, *SLOTS)

KNOWN_INTENTS = frozenset(INTENTS)
KNOWN_TAGS = frozenset(TAGS)
