function [file, message] = bm_fopen(name, mode, varargin)
  % A folder on the student's machine is not here, so a file is written wherever it can be.
  if nargin < 2
    mode = 'r';
  end
  name = bm_path(name);
  if mode(1) == 'r'
    try
      name = bm_find_file(name, '');
    end
  elseif any(name == '/')
    mkdir(fileparts(name));
  end
  [file, message] = fopen(name, mode, varargin{:});
  if file < 0 && mode(1) ~= 'r'
    [file, message] = fopen(regexprep(name, '^.*/', ''), mode, varargin{:});
  end
end
