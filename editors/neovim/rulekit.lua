vim.filetype.add({ extension = { rk = "rulekit" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "rulekit",
  callback = function()
    vim.bo.commentstring = "# %s"
    vim.bo.expandtab = true
    vim.bo.shiftwidth = 2
    vim.lsp.start({ name = "rulekit", cmd = { "rulekit", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
