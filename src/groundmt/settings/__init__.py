"""The config's schema and defaults: `stages` for each stage's settings, `config` for the whole."""
