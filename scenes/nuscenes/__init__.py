"""A nuScenes folder: its photographs, and where each annotated object lies in them."""
