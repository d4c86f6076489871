"""What a probe will read: a latent signal, plus noise, cut into colours by a receiver's boundaries."""
