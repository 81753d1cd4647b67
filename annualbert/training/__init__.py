"""One trainer for every model: a recipe, a tokenizer, token files and an optional parent."""
