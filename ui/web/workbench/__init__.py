"""The annotation workbench, for trainers and maintainers."""
