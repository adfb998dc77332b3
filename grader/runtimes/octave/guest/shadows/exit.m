function exit(varargin)
  if isempty(bm_state().output)
    error('MATLAB:exit', 'The code called exit or quit before the function returned.');
  end
  bm_finish({}, []);
end
