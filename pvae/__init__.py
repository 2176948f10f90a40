"""The paired variational autoencoder: training, evaluation and use."""
