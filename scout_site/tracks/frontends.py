"""The built-in tracks' front ends. Their templates and static files lie with the site's own."""

from leaderboard.web.frontend import Frontend, Option

MAPPING = Frontend(
    charts="leaderboard.tracks.mapping.charts:CHARTS",
    display="leaderboard.tracks.mapping.episode_page:MappingDisplay",
    urls=[f"leaderboard.tracks.mapping.{module}" for module in ("episode_page", "play", "gallery")],
    slow_routes=["replay-rebuilt", "reconstruction", "play-view", "play-calls", "play-rebuilt"],
    is_default=True,
    generate_options=[
        Option("furniture", "Add the installed Sweet Home 3D furniture libraries.", is_flag=True)
    ],
    import_options=[Option("batch", "One part of the dataset. original_10 is the development scenes.")],
    commands={"scenes import-ai2thor": "scout_site.tracks.mapping_commands:import_ai2thor"},
)
MARKING_OPTIONS = [
    Option("mark_style", "How objects are marked: box (the default), mask or contour."),
    Option("label_background", "Behind each number: black (the default) or white."),
    Option("label_size", "The numbers' size, from 0.5 to 2. The default is 1."),
]
CAMERA_OPTION = Option("camera", "Of nuScenes: front (the default), a list such as back,front-left, or all.")
VQA = Frontend(
    charts="leaderboard.tracks.vqa.charts:CHARTS",
    display="leaderboard.tracks.vqa.episode_page:VqaDisplay",
    urls=["leaderboard.tracks.vqa.browser"],
    slow_routes=["questions", "question-picture", "question-reply"],
    tasks_link=("questions", "browse the questions"),
    upload_help="For questions, a MetaVQA response file will do.",
    generate_options=MARKING_OPTIONS,
    import_options=[
        Option("batch", "One of the dataset's question files, or of nuScenes' versions, such as v1.0-mini."),
        CAMERA_OPTION,
        Option("count", "Of nuScenes: up to this many frames. Without it, one for each scene and camera."),
        Option("all_scenes", "Of nuScenes: also the scenes that are kept for training.", is_flag=True),
        *MARKING_OPTIONS,
    ],
    commands={"vqa": "scout_site.tracks.vqa_commands:vqa"},
)
DRIVING = Frontend(
    charts="leaderboard.tracks.driving.charts:CHARTS",
    display="leaderboard.tracks.driving.episode_page:DrivingDisplay",
)
