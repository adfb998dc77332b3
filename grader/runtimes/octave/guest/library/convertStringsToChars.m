function varargout = convertStringsToChars(varargin)
  varargout = bm_plain(varargin{:});
end
