function text = datetime(varargin)
  % Enough to print the time or to put it in a file's name.
  if nargin && ~any(strcmp(char(varargin{1}), {'now', 'today'}))
    bm_unsupported('datetime');
  end
  text = bm_moment();
end
