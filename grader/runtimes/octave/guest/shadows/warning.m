function state = warning(varargin)
  % Warnings stay off: Octave's own would fill the output with remarks on MATLAB's syntax.
  if nargout
    state = struct('identifier', 'all', 'state', 'off');
  elseif nargin && ischar(varargin{1}) && ~any(strcmp(varargin{1}, {'on', 'off', 'query', 'error'}))
    if ~any(strncmp(varargin{1}, {'Octave:', 'MATLAB:'}, 7))
      has_identifier = nargin > 1 && ~isempty(regexp(varargin{1}, '^\w+(:\w+)+$', 'once'));
      printf('Warning: %s\n', sprintf(varargin{1 + has_identifier:end}));
    end
  end
end
