function bm_excuse(failure)
  % For a statement that only shows something: a gap in Octave costs that statement, and not the run.
  [ending, message] = bm_explain(failure);
  if ~strcmp(ending, 'unsupported')
    rethrow(failure);
  end
  printf('[Not shown. %s]\n', strtok(message, "\n"));
end
