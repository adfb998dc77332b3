function format(varargin)
  try
    builtin('format', varargin{:});
  end
end
