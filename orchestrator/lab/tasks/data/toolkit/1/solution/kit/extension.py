def extension(path):
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2] if "." in name else ""
