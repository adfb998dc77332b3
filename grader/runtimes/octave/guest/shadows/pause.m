function state = pause(varargin)
  if nargout
    state = 'off';
  end
end
