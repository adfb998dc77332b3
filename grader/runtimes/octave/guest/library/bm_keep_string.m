function varargout = bm_keep_string(operation, varargin)
  % Calls a text function on characters, and gives a string where MATLAB would.
  name = func2str(operation);
  is_string = cellfun('isclass', varargin, 'string');
  gives_string = is_string(1) || (any(is_string) && any(strcmp(name, {'strcat', 'append', 'fullfile'})));
  if gives_string && strcmp(name, 'strcat')
    operation = @append;  % strings keep their trailing blanks
  end
  values = bm_plain(varargin{:});
  if strcmp(name, 'sprintf')
    values = bm_spread(varargin{:});
  elseif gives_string && any(strcmp(name, {'strjoin', 'join'}))
    values{1} = cellstr(varargin{1});
  end
  [varargout{1:max(1, nargout)}] = operation(values{:});
  if gives_string
    varargout{1} = string(varargout{1});
  end
end
