function varargout = step(env, varargin)
  if ~isfield(env, 'step')
    bm_unsupported('step');
  end
  [varargout{1:max(1, nargout)}] = env.step(varargin{:});
end
