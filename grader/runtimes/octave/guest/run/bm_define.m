function bm_define(file)
  % Defines a script's local functions, once.
  state = bm_state();
  if ~any(strcmp(file, state.definitions))
    source(file);
    state.definitions{end + 1} = file;
    bm_state(state);
  end
end
