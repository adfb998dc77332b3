function values = bm_spread(varargin)
  % As bm_plain, but each element of a string array is an argument of its own, as fprintf takes them.
  values = num2cell(varargin);
  for k = find(cellfun('isclass', varargin, 'string'))
    values{k} = reshape(cellstr(varargin{k}), 1, []);
  end
  values = [values{:}];
end
