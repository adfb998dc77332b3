function bm_caught(failure)
  % Every `catch` calls this. Code that recovers from a gap in Octave no longer does what it does in MATLAB.
  if any(strcmp(failure.identifier, {'Octave:index-out-of-bounds', 'Octave:bad-index'}))
    return
  end
  state = bm_state();
  if isempty(state.hidden_error) && strcmp(bm_explain(failure), 'unsupported')
    state.hidden_error = struct( ...
      'identifier', 'Bellmark:unsupported', 'stack', failure.stack, ...
      'message', [strtok(failure.message, "\n") ' (a try/catch hid this error)']);
    bm_state(state);
  end
end
