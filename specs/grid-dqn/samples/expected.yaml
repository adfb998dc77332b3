# Each has only the functions that its bug needs.
no-discount: {fails: value-iteration, bug: no-discount}
stops-early: {fails: value-iteration, bug: stops-early}
typed-in-table: {fails: value-iteration, bug: typed-in-table}
columns-reordered: {fails: q1-table, bug: columns-reordered}
relu-on-output: {fails: network, bug: relu-on-output}
target-not-detached: {fails: td-loss, bug: target-not-detached}
no-terminal-mask: {fails: td-loss, bug: no-terminal-mask}
shapes-broadcast: {fails: td-loss, bug: shapes-broadcast}
no-learning: {fails: dqn, bug: no-learning}
stored-weights: {fails: dqn, bug: stored-weights}
no-replay: {fails: replay, bug: no-replay}
