function t = struct2table(records, varargin)
  if isscalar(records) && isempty(varargin)
    t = table(struct2cell(records){:}, 'VariableNames', fieldnames(records));
  else
    t = cell2table(struct2cell(records(:))', 'VariableNames', fieldnames(records));
  end
end
