function varargout = bm_reset_object(env, varargin)
  % reset(env). Octave's own `reset` is for graphics.
  if isfield(env, 'reset')
    [varargout{1:max(1, nargout)}] = env.reset();
  elseif ~isa(env, 'bm_handle')
    [varargout{1:nargout}] = reset(env, varargin{:});
  end
end
