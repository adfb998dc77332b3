# Right samples that do only part of the work, and the checks that they do not attempt.
without-torch: [files, network, td-loss, dqn, replay]
colab-notebook: [replay]
