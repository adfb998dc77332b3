function parts = split(text, delimiter)
  if nargin == 1
    parts = regexp(text, '\s+', 'split')';
  else
    parts = strsplit(text, delimiter, 'CollapseDelimiters', false)';
  end
end
