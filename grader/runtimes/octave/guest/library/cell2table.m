function t = cell2table(values, varargin)
  columns = num2cell(values, 1);
  for k = 1:numel(columns)
    if all(cellfun(@(item) isscalar(item) && ~ischar(item), columns{k}))
      columns{k} = vertcat(columns{k}{:});
    end
  end
  t = table(columns{:}, varargin{:});
end
