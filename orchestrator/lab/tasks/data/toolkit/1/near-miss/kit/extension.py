def extension(path):
    return path.rpartition(".")[2] if "." in path else ""
