function status = fclose(file)
  % The pipes to the host stay open.
  state = bm_state();
  if ischar(file)
    file = setdiff(fopen('all'), [state.from_host, state.to_host]);
  end
  for k = 1:numel(file)
    builtin('fclose', file(k));
  end
  if nargout
    status = 0;
  end
end
