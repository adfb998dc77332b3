function bm_finish(results, failure)
  % Sends the result, if there is one, and the failure, if there was one. It does not return.
  MAX_ELEMENTS = 1e6;
  state = bm_state();
  if state.hides_functions  % the student's files have the names of functions that may be needed from here on
    builtin('cd', '/');
    builtin('rmpath', state.folders{:});
  end
  if isempty(results) && ~isempty(state.output) && evalin('base', ['exist(''' state.output ''', ''var'')'])
    results = {evalin('base', state.output)};
  end

  message = struct('event', 'finished', 'ending', 'returned', 'description', 'nothing');
  if ~isempty(results)
    value = results{1};
    if isnumeric(value) && isreal(value) && numel(value) <= MAX_ELEMENTS && ndims(value) <= 4
      by_rows = permute(full(double(value)), ndims(value):-1:1);
      message.arrays.result = struct('shape', size(value), 'data', base64_encode(by_rows(:)));
      message.description = '';
    else
      message.description = bm_describe(value);
    end
  end
  if ~isempty(state.guess)
    message.notes.guess = state.guess;
  end
  if ~isempty(state.hidden_error)
    failure = state.hidden_error;
  end
  if ~isempty(failure)
    [message.ending, message.error, message.traceback] = bm_explain(failure);
  end
  bm_send(message);

  if state.record
    try
      bm_send(struct('event', 'drew', 'drawings', {bm_sketches(bm_graphics('recorded'))}));
    end
  end
  kill(getpid(), SIG().KILL);  % Octave's own exit is slow, and would run the student's clean-up code
end
