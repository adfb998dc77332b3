function values = bm_plain(varargin)
  % The arguments, with each string as characters or a cell array of them.
  values = varargin;
  for k = find(cellfun('isclass', values, 'string'))
    values{k} = cellstr(values{k});
    if isscalar(values{k})
      values{k} = values{k}{1};
    end
  end
end
