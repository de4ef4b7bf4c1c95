"""Where rows lie on a site: drives, faces, logs, reaches, metres and costs."""
