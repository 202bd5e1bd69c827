"""The paper behind both traffic tracks."""

TITLE = "Embodied Scene Understanding for Vision Language Models via MetaVQA"
AUTHORS = "Wang et al."
URL = "https://arxiv.org/abs/2501.09167"
BIBTEX = f"""@inproceedings{{wang2025metavqa,
  title = {{{{{TITLE}}}}},
  author = {{Wang, Weizhen and Duan, Chenda and Peng, Zhenghao and Liu, Yuxin and Zhou, Bolei}},
  booktitle = {{CVPR}},
  year = {{2025}},
}}"""
