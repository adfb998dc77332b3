function moment = datetime(varargin)
  % Enough to print the time or to put it in a file's name.
  if nargin && ~any(strcmp(char(varargin{1}), {'now', 'today'}))
    bm_unsupported('datetime');
  end
  moment = bm_moment(now());
end
