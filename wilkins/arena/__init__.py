"""Chat models and Wilkins, playing the same open games against one judge."""
