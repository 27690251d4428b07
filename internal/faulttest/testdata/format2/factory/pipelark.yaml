connections:
  Scratch: "sqlite::memory:"
