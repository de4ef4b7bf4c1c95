kind: shallow
