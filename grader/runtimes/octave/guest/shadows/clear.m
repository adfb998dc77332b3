function clear(varargin)
  % The matrix and a script's local functions outlive this, as the latter do in MATLAB.
  state = bm_state();
  held = {};
  for name = state.provided
    if evalin('caller', sprintf('exist(''%s'', ''var'') && numel(%s) == %d', name{1}, name{1}, numel(state.matrix)))
      held(end + 1) = name;
    end
  end
  words = regexprep(varargin, {'^(classes|-all)$', '^variables$', '^(mex|java|import)$'}, {'all', '-v', 'bm_nothing'});
  evalin('caller', ['builtin(''clear''' sprintf(repmat(', ''%s''', 1, numel(words)), words{:}) ');']);
  if any(strcmp(words, 'all') | strcmp(words, 'functions'))
    cellfun(@source, state.definitions);
  end
  for name = held
    if ~evalin('caller', ['exist(''' name{1} ''', ''var'')'])
      assignin('caller', name{1}, state.matrix);
    end
  end
end
