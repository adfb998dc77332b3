softmax-overflow: {fails: sarsa-softmax, bug: softmax-overflow}
untuned: {fails: sarsa-tuning}
