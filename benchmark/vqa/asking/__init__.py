"""For each type of question, a function from a frame's nodes to the questions that they allow."""

from collections.abc import Mapping

from benchmark.vqa.asking import embodied, grounding, pairs, regions, single
from benchmark.vqa.asking.draft import Asker
from benchmark.vqa.asking.rankings import RANKINGS

ASKERS: Mapping[str, Asker] = {
    "identify_color": single.identify_color,
    "identify_type": single.identify_type,
    "identify_distance": single.identify_distance,
    "identify_position": single.identify_position,
    "identify_heading": single.identify_heading,
    "pick_closer": pairs.pick_closer,
    "relative_distance": pairs.relative_distance,
    "relative_position": pairs.relative_position,
    "relative_heading": pairs.relative_heading,
    "relative_predict_crash_still": pairs.relative_predict_crash_still,
    "relative_predict_crash_dynamic": pairs.relative_predict_crash_dynamic,
    **{f"identify_{name}": ranking.identify for name, ranking in RANKINGS.items()},
    **{f"order_{name}": ranking.order for name, ranking in RANKINGS.items()},
    "describe_sector": regions.describe_sector,
    "describe_distance": regions.describe_distance,
    "describe_scenario": regions.describe_scenario,
    "predict_crash_ego_still": embodied.predict_crash_ego_still,
    "predict_crash_ego_dynamic": embodied.predict_crash_ego_dynamic,
    "embodied_distance": embodied.embodied_distance,
    "embodied_sideness": embodied.embodied_sideness,
    "embodied_collision": embodied.embodied_collision,
    "grounding": grounding.grounding,
}
