"""The `dtml` command: a student's working copies, and JupyterLab."""
