function varargout = nanmax(varargin)
  [varargout{1:max(1, nargout)}] = max(varargin{:});
end
