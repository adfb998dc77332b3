function varargout = nanmin(varargin)
  [varargout{1:max(1, nargout)}] = min(varargin{:});
end
