function text = append(varargin)
  if iscellstr(varargin)
    text = [varargin{:}];
  else
    is_characters = cellfun('ischar', varargin);
    varargin(is_characters) = num2cell(varargin(is_characters));
    text = strcat(varargin{:});
  end
end
