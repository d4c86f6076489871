"""A chat model as a player of Twenty Questions in free text, for Kaggle and the arena."""
