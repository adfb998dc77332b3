function bm_guessed(question, answer)
  state = bm_state();
  if isempty(state.guess)
    state.guess = sprintf('%s %s', strtrim(question(1:min(end, 200))), answer);
    bm_state(state);
  end
end
